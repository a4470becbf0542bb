// Watch for: Base is initialised before Derived.
//
// Reading Derived.NAME does not even load Derived: javac copied the
// constant into Main. "new Derived()" does start its initialisation,
// which stops at step 7 until Base has been through all its steps.
public class Main {
    static {
        System.out.println("Main.<clinit>");
    }

    public static void main(String[] args) {
        System.out.println(Derived.NAME);
        System.out.println("about to instantiate");
        new Derived();
        System.out.println("and once more");
        new Derived(); // initialised already: only constructors run
    }

    static class Base {
        static int level = 1;

        static {
            System.out.println("Base.<clinit>");
        }

        Base() {
            System.out.println("Base.<init>");
        }
    }

    static class Derived extends Base {
        static final String NAME = "a compile-time constant";
        static int depth = level + 41;

        static {
            System.out.println("Derived.<clinit>");
        }

        Derived() {
            System.out.println("Derived.<init>");
        }
    }
}
