package lib;

public class Constants {
    public static class Format {
        public static final int VERSION = 4103;
    }

    public static class Brand {
        public static final String NAME = "Lantern";
    }

    public static class Source {
        public static final int TEXT = 10, ARCHIVE = 11;
    }

    public static class Buffer {
        public static final int SIZE = 512;
        public static final String UNIT = "bytes";
    }

    public static class Timeout {
        public static final int SECONDS = 30;
    }
}
