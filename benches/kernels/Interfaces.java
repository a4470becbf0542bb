/** A syntax tree that evaluates itself through an interface with many implementations, default methods and casts. */
public class Interfaces {
    interface Term {
        long value(long x);

        default boolean isConstant() {
            return false;
        }
    }

    interface Pair extends Term {
        Term left();
    }

    static class Constant implements Term {
        final long number;
        Constant(long number) { this.number = number; }
        public long value(long x) { return number; }
        public boolean isConstant() { return true; }
    }

    static class Variable implements Term {
        public long value(long x) { return x; }
    }

    abstract static class Binary implements Pair {
        final Term left, right;
        Binary(Term left, Term right) { this.left = left; this.right = right; }
        public Term left() { return left; }
    }

    static class Sum extends Binary {
        Sum(Term left, Term right) { super(left, right); }
        public long value(long x) { return left.value(x) + right.value(x); }
    }

    static class Product extends Binary {
        Product(Term left, Term right) { super(left, right); }
        public long value(long x) { return left.isConstant() ? right.value(x) * left.value(x) : left.value(x) ^ right.value(x); }
    }

    static Term build(int depth, int seed) {
        if (depth == 0) return seed % 3 == 0 ? new Constant(seed) : new Variable();
        Term left = build(depth - 1, seed * 7 % 101), right = build(depth - 1, seed * 5 % 103);
        return seed % 2 == 0 ? new Sum(left, right) : new Product(left, right);
    }

    public static void main(String[] args) {
        Term tree = build(6, 1);
        long total = 0;
        for (int x = 0; x < 150000; x++) {
            total += tree.value(x);
            for (Term term = tree; term instanceof Pair; term = ((Pair) term).left()) total++;
        }
        System.out.println(total);
    }
}
