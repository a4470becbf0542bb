// Watch for: Check has Main's package, but another loader.
//
// At run time a package is its name and its loader, so the call that
// javac allowed is refused.
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    public static void main(String[] args) throws Exception {
        URL[] path = {Main.class.getResource("/")};
        ClassLoader tests = new URLClassLoader(path) {
            @Override
            public Class<?> loadClass(String name)
                    throws ClassNotFoundException {
                return name.equals("Main$Check")
                        ? findClass(name) : super.loadClass(name);
            }
        };
        tests.loadClass("Main$Check").getMethod("run").invoke(null);
    }

    static void reset() {}

    public static class Check {
        public static void run() {
            reset();
        }
    }
}
