import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Arrays;

/** What assembled code calls: its output, and bootstrap methods. */
public class Host {
    public static void say(Object text) {
        System.out.println("    " + text);
    }

    public static void call(MethodHandle handle) throws Throwable {
        say(handle.type() + " gives " + handle.invoke());
    }

    public static CallSite site(Lookup lookup, String name, MethodType type, Object... arguments) {
        say("linking " + name + type + " in " + lookup.lookupClass().getName() + " with " + Arrays.toString(arguments));
        return new ConstantCallSite(MethodHandles.constant(String.class, name).asType(type));
    }

    public static CallSite wrongType(Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.constant(int.class, 1));
    }

    public static Object value(Lookup lookup, String name, Object type, Object... arguments) {
        say("computing " + name + " with " + Arrays.toString(arguments));
        return arguments.length == 0 ? null : arguments[0];
    }

    public static Object exception(Lookup lookup, String name, Object type) {
        say("failing");
        throw new IllegalStateException(name);
    }

    public static Object error(Lookup lookup, String name, Object type) {
        say("failing");
        throw new AssertionError(name);
    }

    public static Object linkageError(Lookup lookup, String name, Object type) {
        say("failing");
        throw new NoSuchFieldError(name);
    }

    public static Object withoutLookup(Object lookup, String name, Object type) {
        return name;
    }
}
