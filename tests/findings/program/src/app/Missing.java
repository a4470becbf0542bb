import host.Plugins;
import java.net.URLClassLoader;
import java.util.function.Supplier;
import lib.Lib;
import lib.Pipeline;

public class Missing {
    public static class Context {
        public static void main(String[] args) throws Exception {
            Plugins.run(Plugins.parentFirst("plugin.jar"), "ByContext");
        }
    }

    static class Job implements Lib.Traceable {}

    public static class Supertype {
        public static void main(String[] args) { System.out.println(Job.class.getName()); }
    }

    public static class Signature {
        public static void trace(Lib.Traceable subject) {}

        public static void main(String[] args) {}
    }

    public static class Closed {
        public static void main(String[] args) throws Exception {
            Runnable late;
            try (URLClassLoader loader = Plugins.parentFirst("plugin.jar")) {
                late = (Runnable) Plugins.make(loader, "plugin.Plugin$Late");
            }
            late.run();
        }
    }

    static class Tracing {
        static final Object JOB = new Job();
    }

    public static class InInitializer {
        public static void main(String[] args) {
            try {
                new Tracing();
            } catch (Throwable ignored) {
                System.out.println("later");
            }
            new Tracing();
        }
    }

    public static class Slashes {
        public static void main(String[] args) throws Exception { Class.forName("lib/Lib"); }
    }

    public static class Probe {
        public static void main(String[] args) {
            for (String name : new String[] {"lib.Lib$Traceable", "Missing$Job", "lib.Lib"}) {
                try {
                    System.out.println(Class.forName(name));
                } catch (Throwable absent) {
                    System.out.println("no " + name);
                }
            }
        }
    }

    public static class Abstract implements Lib.Stage {
        public void feed(String line) {}

        public static void main(String[] args) { Pipeline.run(new Abstract()); }
    }

    public static class Field {
        static final Object CODEC = Lib.Codec.PLAIN;

        public static void main(String[] args) {}
    }

    public static class Reference {
        public static void main(String[] args) {
            Supplier<String> name = Lib.Codec::name;
            System.out.println(name.get());
        }
    }

    public static class Reflective {
        public static void main(String[] args) throws Exception { Lib.Codec.class.getMethod("width", int.class); }
    }

    public static class NewerMethod {
        public static void main(String[] args) {
            try {
                System.out.println(Lib.Codec.name());
            } catch (NoSuchMethodError otherVersion) {
                System.out.println("unnamed");
            }
        }
    }
}
