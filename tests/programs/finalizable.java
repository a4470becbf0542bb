import java.lang.reflect.Field;
import java.util.*;

/** An object is finalized only if it has been through the constructor of Object, or is a clone (JLS 12.6.1). */
public class Main {
    static final List<String> FINALIZED = Collections.synchronizedList(new ArrayList<String>());

    static class Subject implements Cloneable {
        String name;

        Subject(String name) { this.name = name; }
        Subject(int unused) { this(fail()); }
        Subject(String name, boolean fails) { this.name = name; fail(); }

        protected void finalize() { FINALIZED.add(String.valueOf(name)); }
    }

    static class Twin extends Subject {
        Twin() { super("original"); }

        void copy() throws Exception { ((Subject) clone()).name = "clone"; }
    }

    static String fail() { throw new IllegalStateException(); }

    static void make() throws Exception {
        try { new Subject(fail()); } catch (IllegalStateException expected) {}
        try { new Subject(0); } catch (IllegalStateException expected) {}
        try { new Subject("thrown later", true); } catch (IllegalStateException expected) {}
        new Twin().copy();
        Subject.class.getDeclaredConstructor(String.class).newInstance("reflected");
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        field.getType().getMethod("allocateInstance", Class.class).invoke(field.get(null), Subject.class);
    }

    public static void main(String[] args) throws Exception {
        // The second round takes the fast path.
        make();
        make();
        for (int round = 0; round < 2 || FINALIZED.size() < 8; round++) {
            System.gc();
            System.runFinalization();
        }
        Collections.sort(FINALIZED);
        System.out.println(FINALIZED);
    }
}
