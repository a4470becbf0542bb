// Watch for: a loader of your own defines a class.
//
// Plugin is not on the class path, so the parents fail and findClass
// is called. From then on the JVM asks FolderLoader for every class
// that Plugin uses: Runnable and System, which it passes up, and
// Plugin$Helper, which it finds itself.
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

public class Main {
    public static void main(String[] args) throws Exception {
        Path folder = Paths.get(System.getProperty("plugin.dir"));
        ClassLoader loader = new FolderLoader(folder);

        Class<?> type = loader.loadClass("Plugin");
        System.out.println("loaded, and not yet initialised");

        Object plugin = type.getConstructor().newInstance();
        ((Runnable) plugin).run();
    }

    static class FolderLoader extends ClassLoader {
        final Path folder;

        FolderLoader(Path folder) {
            this.folder = folder;
        }

        @Override
        protected Class<?> findClass(String name)
                throws ClassNotFoundException {
            System.out.println("findClass " + name);
            String file = name.replace('.', '/') + ".class";
            try {
                byte[] data = Files.readAllBytes(folder.resolve(file));
                return defineClass(name, data, 0, data.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
