import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** The corners of core reflection, and methods that ask who their caller is. */
public class Main extends Report {
    enum Colour { RED { }, GREEN }

    abstract static class Abstract { Abstract() { } }

    static class Secret {
        private static final int CONSTANT = 3;
        private final long value = 1;
        private Secret() { }
        static double widen(double number, long other) { return number + other; }
        static void fail() throws Exception { throw new Exception("inside"); }
    }

    static class Peeker {
        static Object peek() throws Exception { return Secret.class.getDeclaredField("value").get(null); }
    }

    public static void main(String[] args) throws Exception {
        Method widen = Secret.class.getDeclaredMethod("widen", double.class, long.class);
        attempt("widening", () -> widen.invoke(null, 'a', (byte) 1));
        attempt("narrowing", () -> widen.invoke(null, 1, 1.5));
        attempt("too few", () -> widen.invoke(null, 1));
        attempt("null", () -> widen.invoke(null, 1, null).getClass());
        attempt("thrown", () -> Secret.class.getDeclaredMethod("fail").invoke(null));
        attempt("wrong receiver", () -> String.class.getMethod("length").invoke(1));
        attempt("abstract", () -> Abstract.class.getDeclaredConstructor().newInstance());
        attempt("private", Peeker::peek);
        attempt("final", () -> {
            Field constant = Secret.class.getDeclaredField("CONSTANT");
            constant.setAccessible(true);
            constant.setInt(null, 4);
            return null;
        });
        attempt("void array", () -> Array.newInstance(void.class, 1));
        attempt("negative array", () -> Array.newInstance(int.class, 2, -1));
        attempt("negative void array", () -> Array.newInstance(void.class, -1));
        attempt("signers", () -> new ClassLoader() {
            { setSigners(int[].class, new Object[] {"signer"}); }
        }.getParent() != null && int[].class.getSigners() == null);
        attempt("array get", () -> Array.getLong(new char[] {'a'}, 0) + " " + Array.get(new boolean[1], 0));
        attempt("array narrowing", () -> Array.getInt(new long[1], 0));
        attempt("boxes", () -> Array.getInt(new Integer[1], 0));
        attempt("array set", () -> { Array.set(new String[1], 0, 1); return null; });
        attempt("array index", () -> Array.get(new int[1], 1));
        attempt("no array", () -> Array.getLength("text"));
        attempt("copy types", () -> { System.arraycopy(new int[1], 0, new long[1], 0, 1); return null; });
        attempt("copy bounds", () -> { System.arraycopy(new Object[1], 1, new Object[3], 0, 2); return null; });
        attempt("copy elements", () -> { System.arraycopy(new Object[] {1}, 0, new String[1], 0, 1); return null; });
        for (String name : new String[] {"[I", "[[LMain;", "[V", "[LMain", "int", "LMain;", "java/lang/String", "", "Main.", "[L;"}) {
            attempt("forName " + name, () -> Class.forName(name));
        }
        class Local { }
        for (Class<?> type : new Class<?>[] {Local.class, Colour.RED.getClass(), Colour[].class, void.class, Map.Entry.class}) {
            System.out.println(Arrays.asList(type.getName(), type.getSimpleName(), type.getCanonicalName(), type.getModifiers(),
                    type.getEnclosingClass(), type.getDeclaringClass(), type.getSuperclass(), type.isEnum(), type.getEnclosingMethod()));
        }
        attempt("lookup", () -> MethodHandles.lookup().lookupClass());
        attempt("lookup by reflection", () -> ((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass());
        attempt("forName by reflection", () -> Class.class.getMethod("forName", String.class).invoke(null, "Main$Abstract"));
        attempt("forName by handle", () -> {
            MethodType type = MethodType.methodType(Class.class, String.class);
            try {
                return MethodHandles.lookup().findStatic(Class.class, "forName", type).invoke("Main$Secret");
            } catch (Throwable thrown) {
                return thrown;
            }
        });
        attempt("parameters", () -> Arrays.toString(widen.getParameters()));
    }
}
