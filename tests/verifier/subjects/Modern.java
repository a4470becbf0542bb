package subject;

import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE})
@interface Mark { int value() default 1; }

@interface Quiet {}

@Mark @Quiet @Deprecated
class Lambdas<T extends Number> implements Comparator<T> {
    @Mark @Quiet @Deprecated List<@Mark T> items;

    @Mark @Quiet public int compare(@Mark T one, @Quiet T other) { List<T> all = items; return all.indexOf(one); }
    Supplier<Object> make(long n) { IntFunction<Object> f = ArrayList::new; return () -> f.apply((int) n) + "!" + n; }
    @Override public Comparator<T> reversed() { return Comparator.super.reversed(); }
    static Class<?> literal() { ToIntFunction<List<?>> size = List::size; return Comparator.naturalOrder() == size ? int[].class : Map.class; }
}

interface Defaults extends kin.Base.Solid {
    default int sides() { return twice(hashCode()); }
    static int twice(int n) { return 2 * n; }
}

enum Colour { RED, GREEN }
