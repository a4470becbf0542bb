// Watch for: a request climbs to the top before anyone searches.
//
// The chain is child, parent, app, platform, bootstrap. BitSet is
// found at the top and Guest by the app loader, so neither of our
// loaders searches. For Missing, each searches on the way down.
public class Main {
    public static void main(String[] args) {
        ClassLoader app = Main.class.getClassLoader();
        ClassLoader parent = new Reporter("parent", app);
        ClassLoader child = new Reporter("child", parent);

        ask(child, "java.util.BitSet");
        ask(child, "Main$Guest");
        ask(child, "Missing");
    }

    static void ask(ClassLoader loader, String name) {
        System.out.println(name);
        try {
            Class<?> type = loader.loadClass(name);
            boolean core = type.getClassLoader() == null;
            System.out.println("  from " + (core ? "the JDK" : "app"));
        } catch (ClassNotFoundException e) {
            System.out.println("  nobody has it");
        }
    }

    // Has no classes of its own, and only reports what it is asked.
    static class Reporter extends ClassLoader {
        final String label;

        Reporter(String label, ClassLoader parent) {
            super(parent);
            this.label = label;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve)
                throws ClassNotFoundException {
            System.out.println("  " + label + " is asked");
            return super.loadClass(name, resolve);
        }

        @Override
        protected Class<?> findClass(String name)
                throws ClassNotFoundException {
            System.out.println("  " + label + " searches");
            throw new ClassNotFoundException(name);
        }
    }

    static class Guest {
    }
}
