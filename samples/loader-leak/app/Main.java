// Watch for: no unload event comes after System.gc().
//
// One object keeps its class alive, the class its loader, and the
// loader every class that it has defined.
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

public class Main {
    static final List<Object> LISTENERS = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        deploy();
        System.gc();
    }

    static void deploy() throws Exception {
        URL[] path = {Main.class.getResource("/")};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Class<?> type = loader.loadClass("Main$Plugin");
            LISTENERS.add(type.getConstructor().newInstance());
        }
    }

    public static class Plugin {}
}
