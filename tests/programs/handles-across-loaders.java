import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup;

/** Which look-ups reach another loader's class, and which of them bind the loaders by a constraint. */
public class Main {
    public static class Twin {
        public static Twin field;

        public static String greet(Twin twin) { return "hello"; }
    }

    public static void main(String[] args) throws Throwable {
        new Twin();
        for (Lookup lookup : new Lookup[] {MethodHandles.publicLookup(), MethodHandles.publicLookup(), MethodHandles.lookup()}) {
            Class<?> twin = new DirLoader("own", "app", null).loadClass("Main$Twin");
            try {
                System.out.println(lookup.findStatic(twin, "greet", MethodType.methodType(String.class, twin)).invoke(null));
            } catch (ReflectiveOperationException refusal) {
                Report.failure("method", refusal);
            }
            try {
                System.out.println(lookup.findStaticGetter(twin, "field", twin).invoke());
            } catch (ReflectiveOperationException refusal) {
                Report.failure("field", refusal);
            }
        }
    }
}
