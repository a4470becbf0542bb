import java.io.*;
import java.net.*;
import java.util.*;

/** Defines and links each class in a file of cases, in a loader of its own, and prints a line on how that went. */
public class Oracle extends ClassLoader {
    private final Set<String> asked = new TreeSet<>();

    Oracle(ClassLoader parent) {
        super(parent);
    }

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        asked.add(name.replace('.', '/'));
        return getParent().loadClass(name);
    }

    String judge(String name, byte[] bytes) {
        String stage = "define";
        try {
            Class<?> defined = defineClass(name.replace('/', '.'), bytes, 0, bytes.length);
            stage = "link";
            // Both link the class, and neither initialises it.
            Object members = defined.isInterface() ? defined.getFields() : defined.getConstructors();
            return "passed\t\t" + String.join(" ", asked);
        } catch (LinkageError error) {
            return stage + "\t" + error.getClass().getName().replace('.', '/') + "\t" + printable(error.getMessage());
        }
    }

    static String printable(String text) {
        return String.valueOf(text).replace("\n", "\\n").replaceAll("[^ -~]+", "?");
    }

    public static void main(String[] args) throws IOException {
        ClassLoader parent = new URLClassLoader(new URL[] {new File(args[0]).toURI().toURL()});
        DataInputStream cases = new DataInputStream(new BufferedInputStream(new FileInputStream(args[1])));
        for (int left = cases.readInt(); left > 0; left--) {
            String name = cases.readUTF();
            byte[] bytes = new byte[cases.readInt()];
            cases.readFully(bytes);
            System.out.println(new Oracle(parent).judge(name, bytes));
        }
    }
}
