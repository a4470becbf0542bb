// Watch for: the call to Main.log is refused as it is resolved.
//
// The plug-in has its own Entry, and passes one to its host. Both
// loaders must mean one class by each name in a descriptor.
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    public static void main(String[] args) throws Exception {
        log(new Entry());
        URL[] path = {Main.class.getResource("/")};
        ClassLoader loader = new URLClassLoader(path) {
            @Override
            public Class<?> loadClass(String name)
                    throws ClassNotFoundException {
                return name.startsWith("Main$")
                        ? findClass(name) : super.loadClass(name);
            }
        };
        loader.loadClass("Main$Plugin").getMethod("run").invoke(null);
    }

    public static void log(Entry entry) {
        System.out.println("logged");
    }

    public static class Entry {}

    public static class Plugin {
        public static void run() {
            log(new Entry());
        }
    }
}
