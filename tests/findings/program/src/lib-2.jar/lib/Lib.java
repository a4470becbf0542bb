package lib;

public class Lib {
    public interface Stage {
        void prepare();

        void feed(String line);
    }

    public static class Codec {
        public static long width(long bytes) { return bytes; }
    }

    public interface Row {
        int size();

        static Row empty() { return () -> 0; }
    }

    public static class Module {
        public final void stop() {}
    }

    public static class Gauge {
        static int read() { return 1; }
    }

    public static class Tariff {
        public static int fee() { return 0; }
    }
}
