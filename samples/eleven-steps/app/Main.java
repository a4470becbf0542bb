// Watch for: each of the eleven steps of initialisation.
//
//   Plain   1, 6, 7, 8, 9  the usual way, then 4: done already
//   Egg     3              asked for again by the same thread
//   Slow    2              a second thread has to wait
//   Broken  10, 11         <clinit> throws, then 5: no second try
public class Main {
    public static void main(String[] args) throws Exception {
        new Plain();
        Class.forName("Main$Plain");

        System.out.println("afterwards, Egg.size is " + Egg.size);

        Slow.reader.join();
        System.out.println("the reader waited for " + Reader.seen);

        try {
            new Broken();
        } catch (ExceptionInInitializerError error) {
            System.out.println("first try: " + error);
        }
        try {
            new Broken();
        } catch (NoClassDefFoundError error) {
            System.out.println("second try: " + error);
        }
    }

    static class Parent {
        static {
            System.out.println("Parent.<clinit>");
        }
    }

    static class Plain extends Parent {
        static {
            System.out.println("Plain.<clinit>");
        }
    }

    static class Egg {
        static int size = Hen.lay();
    }

    static class Hen {
        static int lay() {
            // Egg is unfinished, so its field is still zero.
            System.out.println("meanwhile, Egg.size is " + Egg.size);
            return 7;
        }
    }

    static class Slow {
        static Thread reader = new Thread(new Reader(), "reader");
        static int answer;

        static {
            reader.start();
            try {
                Thread.sleep(100); // time for it to reach step 2
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            answer = 42;
        }
    }

    static class Reader implements Runnable {
        static int seen;

        @Override
        public void run() {
            seen = Slow.answer;
        }
    }

    static class Broken {
        static int number = Integer.parseInt("not a number");
    }
}
