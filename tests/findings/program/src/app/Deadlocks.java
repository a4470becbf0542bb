import host.Plugins;
import java.net.URLClassLoader;
import java.util.concurrent.FutureTask;

public class Deadlocks {
    /** Runs both, the second on a thread that has other work to do first. */
    static void race(Runnable early, Runnable late) throws Exception {
        Thread thread = new Thread(() -> {
            StringBuilder work = new StringBuilder();
            for (int i = 0; i < 50000; i++) work.append(i);
            late.run();
        }, "late");
        thread.start();
        early.run();
        thread.join();
    }

    interface Cursor {
        Cursor EMPTY = new EmptyCursor();

        default boolean advance() { return false; }
    }

    static class EmptyCursor implements Cursor {}

    public static class DefaultMethod {
        public static void main(String[] args) throws Exception {
            race(() -> Cursor.EMPTY.advance(), () -> new EmptyCursor());
        }
    }

    public static class OneEntrance {
        public static void main(String[] args) throws Exception {
            race(() -> Cursor.EMPTY.advance(), () -> Cursor.EMPTY.advance());
        }
    }

    static class Registry {
        static synchronized void add(Runnable listener) { listener.run(); }
    }

    static class Context {
        static { Registry.add(System.out::flush); }

        static void touch() {}
    }

    public static class Monitor {
        public static void main(String[] args) throws Exception {
            race(() -> Context.touch(), () -> Registry.add(() -> Context.touch()));
        }
    }

    /** It has the classes of one package, and asks its peer for those of the other. */
    static class Peer extends URLClassLoader {
        final String theirs;
        Peer other;

        Peer(String jar, String theirs) throws Exception {
            super(Plugins.path(jar), null);
            this.theirs = theirs;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return name.startsWith(theirs) ? other.loadClass(name) : super.loadClass(name, resolve);
        }

        void ask(String name) {
            try {
                loadClass(name);
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    public static class Loaders {
        public static void main(String[] args) throws Exception {
            Peer one = new Peer("plugin.jar", "lib."), two = new Peer("lib-2.jar", "plugin.");
            one.other = two;
            two.other = one;
            race(() -> one.ask("lib.Lib"), () -> two.ask("plugin.Plugin"));
        }
    }

    public static class Future {
        static final FutureTask<String> TASK = new FutureTask<>(() -> "loaded");

        static {
            Thread thread = new Thread(TASK, "fetcher");
            thread.start();
            try {
                TASK.get();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }

        public static void main(String[] args) {}
    }
}
