import lib.Constants;

public class Stale {
    public static class Format {
        public static void main(String[] args) { System.out.println(Constants.Format.VERSION); }
    }

    public static class Greeting {
        public static void main(String[] args) { System.out.println("Welcome to " + Constants.Brand.NAME + "!"); }
    }

    public static class Renumbered {
        public static void main(String[] args) { System.out.println(Constants.Source.ARCHIVE); }
    }

    public static class Folded {
        public static void main(String[] args) {
            System.out.println("in " + Constants.Buffer.UNIT);
            System.out.println(Constants.Timeout.SECONDS * 1000);
        }
    }
}
