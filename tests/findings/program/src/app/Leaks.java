import host.Plugins;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

public class Leaks {
    static WeakReference<ClassLoader> deploy(String name) throws Exception {
        try (URLClassLoader loader = Plugins.parentFirst("plugin.jar")) {
            Thread.currentThread().setContextClassLoader(loader);
            Plugins.run(loader, name);
            Thread.currentThread().setContextClassLoader(null);
            return new WeakReference<>(loader);
        }
    }

    public static class Redeploy {
        public static void main(String[] args) throws Exception {
            deploy(args[0]);
            WeakReference<ClassLoader> last = deploy(args[0]);
            System.gc();
            System.out.println(last.get() == null ? "collected" : "alive");
        }
    }

    public static class Abandoned {
        static WeakReference<ClassLoader> subscribe(List<Object> listeners) throws Exception {
            ClassLoader loader = Plugins.parentFirst("plugin.jar");
            listeners.add(Plugins.make(loader, "plugin.Plugin$Quiet"));
            return new WeakReference<>(loader);
        }

        public static void main(String[] args) throws Exception {
            List<Object> listeners = new ArrayList<>();
            WeakReference<ClassLoader> loader = subscribe(listeners);
            System.gc();
            System.out.println(loader.get() == null ? "collected" : "alive");
            if (args.length > 0) {
                listeners.clear();
                System.gc();
                System.out.println(loader.get() == null ? "collected" : "alive");
            }
        }
    }
}
