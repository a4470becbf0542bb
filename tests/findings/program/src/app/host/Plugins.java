package host;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

public class Plugins {
    public static URL[] path(String jar) throws Exception {
        return new URL[] {new File(jar).toURI().toURL()};
    }

    public static URLClassLoader parentFirst(String jar) throws Exception {
        return new URLClassLoader(path(jar));
    }

    public static URLClassLoader childFirst(String jar) throws Exception {
        return new URLClassLoader(path(jar)) {
            @Override
            protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> known = findLoadedClass(name);
                try {
                    return known != null ? known : findClass(name);
                } catch (ClassNotFoundException notOurs) {
                    return getParent().loadClass(name);
                }
            }
        };
    }

    public static Object make(ClassLoader loader, String name) throws Exception {
        return loader.loadClass(name).getConstructor().newInstance();
    }

    public static void run(ClassLoader loader, String name) throws Exception {
        ((Runnable) make(loader, "plugin.Plugin$" + name)).run();
    }
}
