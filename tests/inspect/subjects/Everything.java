package shown;

import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

/** Has each attribute, kind of annotation value and place for a type annotation that javac writes. */
@Everything.Values(b = 1, c = '\'', d = 1.0, f = 2f, j = 4, s = 5, z = true, text = "a\n\"b'", type = int[].class,
        kind = ElementType.TYPE, one = @Everything.Note, numbers = {1, 2}, many = {@Everything.Note("x")})
public abstract class Everything<@On X extends @On Object & Comparable<? super X>, Y>
        extends @On ArrayList<@On X[]> implements @On Runnable, Cloneable {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Values {
        byte b();
        char c() default 'x';
        double d();
        float f();
        long j();
        short s();
        boolean z();
        String text();
        Class<?> type() default void.class;
        ElementType kind() default ElementType.FIELD;
        Note one() default @Note("q");
        int[] numbers() default {};
        Note[] many() default {@Note};
    }

    @interface Note {
        String value() default "";
    }

    sealed interface Shape<Q> extends Comparable<Q>, Runnable permits Pair {
        default void run() {}
        private void hidden() {}
    }

    record Pair(@Note @On int a, List<@On ? extends @On String> b) implements Shape<Pair> {
        public int compareTo(Pair other) { return 0; }
    }

    enum Choice { ONLY {} }

    interface Constants { int ONE = 1; }

    class Inner<Z> { Everything<X, Y>.@On Inner<Z> next; }

    static final char LINE = '\n', ACCENT = 'é', APOSTROPHE = '\'', QUOTE = '"';
    static final boolean TRUTH = true;
    protected static final long LONG = Long.MIN_VALUE;
    static final float FLOAT = 1e10f;
    static final double NOTHING = Double.NaN;
    public static final String TEXT = "a\u0001é\"'\\ \ud800\u202e😀 ";
    private transient volatile int count;

    @Deprecated
    public <@On U extends @On Exception, V> void all(@On Everything<X, Y> this, @Note final int a, @Deprecated U u,
            String... rest) throws @On U, java.io.IOException {
        @On List<String> list = new @On ArrayList<@On String>();
        int big = 0;
        big += 1000;
        try (@On AutoCloseable resource = null) {
            Object cast = (@On Comparable<X> & @On Runnable) null;
            if (cast instanceof @On String) this.<@On U, @On V>all(1, u);
        } catch (@On Exception e) {
            count++;
        }
        Supplier<Object> maker = @On Object::new;
        Runnable lambda = () -> System.out.println(a + "x");
        Function<Object, String> reference = @On Object::toString;
        switch (a) { case 1: case 2: case 3: big++; }
        switch (a) { case -1: case 2000: big++; }
        int[][] grid = new int[1][2];
        long[] row = new long[a > 0 ? 1 : 2];
        new StringBuilder(a > 0 ? "" : null);
        new Object() { int size = list.size(); };
    }

    static int pattern(Object value) {
        return switch (value) {
            case Choice choice when choice == Choice.ONLY -> 1;
            case Pair(int a, var b) -> a;
            default -> 0;
        };
    }

    native synchronized void outside() throws Exception;

    Everything(int... sizes) {}

    static { new Object() {}; }

    public static class Service extends Thread {}
}

@Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
@interface On {}
