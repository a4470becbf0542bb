package lib;

public class Lib {
    public interface Stage {
        void feed(String line);
    }

    public interface Traceable {}

    public static class Codec {
        public static final Codec PLAIN = new Codec();

        public static int width(int bytes) { return bytes; }

        public static String name() { return "plain"; }
    }

    public static class Row {
        public int size() { return 1; }
    }

    public static class Module {
        public void stop() {}
    }

    public static class Gauge {
        public static int read() { return 1; }
    }

    public static class Tariff {
        public static int fee() { return 5; }
    }
}
