import host.Api;
import host.Desk;
import host.Plugins;
import java.lang.reflect.Method;
import lib.Lib;

public class Loaders {
    static ClassLoader plugin() throws Exception {
        return Plugins.childFirst("plugin.jar");
    }

    public static class Fee {
        public static void main(String[] args) { System.out.println(Lib.Tariff.fee()); }
    }

    static Object fee(ClassLoader loader) throws Exception {
        return loader.loadClass("lib.Lib$Tariff").getMethod("fee").invoke(null);
    }

    public static class ParentWins {
        public static void main(String[] args) throws Exception {
            System.out.println(Lib.Tariff.fee() + " " + fee(Plugins.parentFirst("lib-2.jar")));
        }
    }

    public static class ChildWins {
        public static void main(String[] args) throws Exception {
            System.out.println(Lib.Tariff.fee() + " " + fee(Plugins.childFirst("lib-2.jar")));
            Plugins.run(Plugins.parentFirst("plugin.jar"), "Quiet");
        }
    }

    public static class Service {
        public static void main(String[] args) throws Exception { Plugins.run(plugin(), "Services"); }
    }

    public static class Receiver {
        public static void main(String[] args) throws Exception {
            Method run = plugin().loadClass("plugin.Plugin$Quiet").getMethod("run");
            run.invoke(Plugins.make(plugin(), "plugin.Plugin$Quiet"));
        }
    }

    public static class Argument {
        public static void main(String[] args) throws Exception {
            Desk.class.getMethod("take", Api.Ticket.class).invoke(null, Plugins.make(plugin(), "host.Api$Ticket"));
        }
    }

    public static class LookUp {
        public static void main(String[] args) throws Exception {
            Desk.class.getMethod("take", plugin().loadClass("host.Api$Ticket"));
        }
    }

    public static class OwnTest {
        public static void main(String[] args) throws Exception {
            Object greeter = Plugins.make(plugin(), "plugin.Plugin$Friendly");
            if (!(greeter instanceof Api.Greeter)) throw new IllegalStateException("not a greeter");
        }
    }

    public static class Isolated {
        public static void main(String[] args) throws Exception {
            Desk.take(new Api.Ticket());
            for (int i = 0; i < 3; i++) Plugins.run(plugin(), "Quiet");
            System.out.println(Plugins.make(plugin(), "host.Api$Ticket") instanceof Api.Ticket);
        }
    }

    public static class Override {
        public static void main(String[] args) throws Exception {
            ClassLoader loader = plugin();
            Desk.take(null);
            Plugins.run(loader, "Quiet");
            Plugins.make(loader, "plugin.Plugin$Booth");
        }
    }

    public static class LateLoad {
        public static void main(String[] args) throws Exception { Plugins.run(plugin(), "Queue"); }
    }

    public static class SharedType {
        public static void main(String[] args) throws Exception {
            ClassLoader loader = Plugins.parentFirst("plugin.jar");
            Plugins.run(loader, "Queue");
            ((Desk.Counter) Plugins.make(loader, "plugin.Plugin$Booth")).serve(Desk.FIRST);
        }
    }

    public static class Superclass {
        public static void main(String[] args) throws Exception {
            Plugins.parentFirst("plugin.jar").loadClass("host.NightClerk");
        }
    }

    public static class Opens {
        public static void main(String[] args) throws Exception {
            String.class.getDeclaredField("value").setAccessible(true);
        }
    }

    public static class Narrowed {
        public static void main(String[] args) { Lib.Gauge.read(); }
    }

    public static class Reflective {
        public static void main(String[] args) throws Exception { Lib.Gauge.class.getDeclaredMethod("read").invoke(null); }
    }

    public static class TriesToOpen {
        public static void main(String[] args) throws Exception {
            try {
                Opens.main(args);
            } catch (RuntimeException closed) {
                System.out.println("the slow way");
            }
        }
    }
}
