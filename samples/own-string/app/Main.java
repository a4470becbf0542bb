// Watch for: a java.lang.String on the class path that never wins.
//
// The app loader lets the bootstrap loader answer first, so it never
// looks at our copy. A loader that skips delegation gets no further:
// defineClass refuses every name that starts with "java.".
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;

public class Main {
    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        Class<?> string = app.loadClass("java.lang.String");
        System.out.println("the JDK's String? "
                + (string.getClassLoader() == null));

        String classPath = System.getProperty("java.class.path");
        String folder = classPath.split(File.pathSeparator)[1];
        byte[] ours = Files.readAllBytes(
                Paths.get(folder, "java/lang/String.class"));
        try {
            new Stubborn().define("java.lang.String", ours);
        } catch (SecurityException e) {
            System.out.println("defining ours: " + e.getMessage());
        }
    }

    static class Stubborn extends ClassLoader {
        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
