import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;

/**
 * Defines and links each class in a file of cases, in a loader of its own, and prints a line on how that went. With
 * -Doracle.runs=true it also calls all of the class's constructors and methods.
 */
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
            if (Boolean.getBoolean("oracle.runs")) {
                run(defined);
            }
            return "passed\t\t" + String.join(" ", asked);
        } catch (LinkageError | SecurityException error) {
            return stage + "\t" + error.getClass().getName().replace('.', '/') + "\t" + printable(error.getMessage());
        }
    }

    static void run(Class<?> defined) {
        for (int seed = 0; seed < 3; seed++) {
            Object instance = null;
            for (Constructor<?> constructor : defined.getDeclaredConstructors()) {
                try {
                    constructor.setAccessible(true);
                    instance = constructor.newInstance(arguments(constructor, null, seed));
                } catch (Throwable expected) {
                    // Damaged code may throw anything.
                }
            }
            for (Method method : defined.getDeclaredMethods()) {
                try {
                    method.setAccessible(true);
                    method.invoke(instance, arguments(method, instance, seed));
                } catch (Throwable expected) {
                    // As above.
                }
            }
        }
    }

    /** Small numbers, short arrays, and the instance or a string wherever it fits. */
    static Object[] arguments(Executable callee, Object instance, int seed) {
        List<Object> arguments = new ArrayList<>();
        for (Class<?> type : callee.getParameterTypes()) {
            if (type == boolean.class) {
                arguments.add(seed == 1);
            } else if (type == char.class) {
                arguments.add((char) seed);
            } else if (type.isPrimitive()) {
                arguments.add((byte) seed);
            } else if (type.isArray()) {
                arguments.add(Array.newInstance(type.getComponentType(), 3));
            } else {
                arguments.add(seed == 0 ? null : type.isInstance(instance) ? instance : type.isInstance("") ? "text" : null);
            }
        }
        return arguments.toArray();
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
