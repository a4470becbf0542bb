import java.util.concurrent.FutureTask;

public class Failures {
    static class Fixture {
        static final int PORT = Integer.parseInt(System.getProperty("port", "none"));
    }

    static class Suite extends Fixture {}

    public static class Scanner {
        public static void main(String[] args) throws Exception {
            try {
                Class.forName("Failures$Suite");
            } catch (ExceptionInInitializerError notATest) {
                System.out.println("skipped");
            }
            new Suite();
        }
    }

    public static class Lost {
        public static void main(String[] args) {
            new FutureTask<>(() -> new Fixture()).run();
            try {
                new Fixture();
            } catch (Throwable e) {
                System.out.println("no fixture");
            }
        }
    }

    static class Table {
        static final int SIZE = descend(200);

        static int descend(int depth) { return depth == 0 ? 0 : 1 + descend(depth - 1); }
    }

    public static class Overflow {
        static boolean isTried;

        static void dive(int[] height) {
            try {
                dive(height);
            } catch (StackOverflowError full) {
                if (++height[0] < 150 || isTried) throw full;
                isTried = true;
                height[1] = Table.SIZE;
            }
        }

        public static void main(String[] args) throws Exception {
            Table.class.getDeclaredMethods();
            try {
                dive(new int[2]);
            } catch (StackOverflowError tooDeep) {
                System.out.println("too deep");
            }
            System.out.println(Table.SIZE);
        }
    }

    public static class Fallback {
        public static void main(String[] args) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    new Fixture();
                } catch (ExceptionInInitializerError | NoClassDefFoundError unavailable) {
                    System.out.println("plain");
                }
            }
        }
    }
}
