// Watch for: two classes named Library in one JVM.
//
// A class is identified by its name and its defining loader. The two
// loaders are siblings, so neither sees the other's. Each Library is
// initialised separately and has its own static field. Main can use
// both through Supplier, which they share from the bootstrap loader.
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;

public class Main {
    public static void main(String[] args) throws Exception {
        Supplier<?> one = open(System.getProperty("v1.dir"));
        Supplier<?> two = open(System.getProperty("v2.dir"));

        System.out.println(one.get());
        System.out.println(one.get());
        System.out.println(two.get());

        boolean same = one.getClass() == two.getClass();
        System.out.println("the same class? " + same);
    }

    static Supplier<?> open(String folder) throws Exception {
        URL[] path = {new File(folder).toURI().toURL()};
        ClassLoader loader = new URLClassLoader(path);
        Class<?> library = loader.loadClass("Library");
        return (Supplier<?>) library.getConstructor().newInstance();
    }
}
