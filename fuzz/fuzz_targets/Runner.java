import java.lang.reflect.*;
import java.util.*;

/** Defines the class that comes on stdin, calls all that it has, and says whether it was linked. */
public class Runner extends ClassLoader {
    /** Damaged code gets nothing with which to reach files, sockets or processes. */
    static final Set<String> PACKAGES =
            new HashSet<>(Arrays.asList("java.lang", "java.lang.invoke", "java.util.function", "java.lang.runtime"));

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        boolean isHarmless = PACKAGES.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))
                && !name.startsWith("java.lang.Process") && !name.equals("java.lang.Runtime");
        if (isHarmless || name.equals("java.io.PrintStream") || name.startsWith("java.util.") && name.endsWith("List")) {
            return Class.forName(name, false, null);
        }
        throw new ClassNotFoundException(name);
    }

    static void run(Class<?> defined) {
        Object instance = null;
        for (Constructor<?> constructor : defined.getDeclaredConstructors()) {
            try {
                constructor.setAccessible(true);
                instance = constructor.newInstance(arguments(constructor, null));
            } catch (Throwable expected) {
                // Damaged code may throw anything.
            }
        }
        for (Method method : defined.getDeclaredMethods()) {
            try {
                method.setAccessible(true);
                method.invoke(instance, arguments(method, instance));
            } catch (Throwable expected) {
                // As above.
            }
        }
    }

    static Object[] arguments(Executable callee, Object instance) {
        Class<?>[] types = callee.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            Class<?> type = types[i];
            arguments[i] = type == boolean.class ? (Object) true
                    : type == char.class ? (Object) 'c'
                    : type.isPrimitive() ? (Object) (byte) 2
                    : type.isArray() ? Array.newInstance(type.getComponentType(), 3)
                    : type.isInstance(instance) ? instance
                    : type.isInstance("") ? "text" : null;
        }
        return arguments;
    }

    static boolean judge(byte[] bytes, int length) {
        try {
            run(new Runner().defineClass(null, bytes, 0, length));
            return true;
        } catch (VerifyError | ClassFormatError refused) {
            return false;
        } catch (Throwable other) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        // What every input needs is done once, before the checkpoint.
        byte[] bytes = new byte[1 << 16];
        judge(bytes, 0);
        judge(bytes, Runner.class.getResourceAsStream("Runner$Warm.class").read(bytes));
        Runtime.getRuntime().halt(judge(bytes, Math.max(0, System.in.read(bytes))) ? 0 : 1);
    }

    public static class Warm {
        public static void run(int number) {
            Runnable lambda = () -> System.out.println("warm" + number);
            lambda.run();
            throw new IllegalStateException();
        }
    }
}
