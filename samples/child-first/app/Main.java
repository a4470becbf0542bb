// Watch for: a loader that searches before it asks its parent, as
// a web server's does.
//
// The class path and the web app both have a Greeter. An ordinary
// loader gets its parent's. ChildFirst defines a second class of the
// same name, and an object of one cannot be cast to the other.
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    public static void main(String[] args) throws Exception {
        File folder = new File(System.getProperty("webapp.dir"));
        URL[] path = {folder.toURI().toURL()};

        greet("parent first", new URLClassLoader(path));
        greet("child first", new ChildFirst(path));
    }

    static void greet(String how, ClassLoader loader)
            throws Exception {
        Class<?> type = loader.loadClass("Greeter");
        Object greeter = type.getConstructor().newInstance();
        System.out.println(how + ": " + greeter);
        try {
            Greeter ours = (Greeter) greeter;
            System.out.println("  it is Main's Greeter");
        } catch (ClassCastException e) {
            System.out.println("  it is not Main's Greeter");
        }
    }

    static class ChildFirst extends URLClassLoader {
        ChildFirst(URL[] path) {
            super(path);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve)
                throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> known = findLoadedClass(name);
                if (known != null) {
                    return known;
                }
                try {
                    return findClass(name);
                } catch (ClassNotFoundException notOurs) {
                    return super.loadClass(name, resolve);
                }
            }
        }
    }
}
