package subject;

import kin.Base;

// Java 1.4, so that JDK 8 can compile it with subroutines.

class Members extends Base.Middle implements Base.Solid {
    static final long WIDE = 1L << 40;
    static final String TEXT = "text";
    static int[] table = {1, 2};
    private volatile Base next;

    Members(boolean flag) { super(flag ? 1L : 2L); }
    Members(Base other) { this(other == null); next = other; }
    public int sides() { touch(); super.touch(); return count + super.hashCode(); }
    Object copy(Members other, int[] row) throws Exception { other.count = 1; other.touch(); other.clone(); return row.clone(); }
    Base make(Base.Left left) { left.open = shared; shared = left; return new Base.Right(); }
    static native void outside(double d);
    Object inner(final int captured) { return new Base.Right() { public int hashCode() { return captured + sides(); } }; }
}

class Chains extends Base {
    Base held;

    Chains(int a, long b) { super(a > 0 ? 1 : b > 0 ? 2 : 3); held = this; }
    Chains(Object o) { this(o == null ? 0 : 1, new Long(o != null ? 5 : 6).longValue()); try { touch(); } catch (Error e) { held = null; } }
    Chains() { this(new Chains(shared == null ? null : new Base())); }
}

class Numbers {
    static double mix(int i, long l, float f, double d) { i += 1000; return (i << 2) + (l >>> i) * -f / d % 2.5 + (byte) i; }
    static long chain(long[] a, int i) { long x, y; x = y = a[i]++; return a[0] = x > y ? x : 7000000000L; }
    static int small(byte[] b, char[] c, short[] s, boolean[] z) { z[0] = true; return b[0]++ + c[1] + s[2] + b.length; }
    static float real(float[] f, double[] d) { d[0] = f[0] = 1.5f; return f[1] < d[1] ? 0f : (float) d[2]; }
    static int dense(int k) { switch (k) { case 1: return 5; case 2: k++; case 3: break; default: k = 0; } return k; }
    static int sparse(int k) { switch (k) { case -9: return 1; case 700: return 2; } return 300; }
}

class Shuffles {
    long wide;
    static double real;
    int narrow;

    int copies(boolean b, int[] a) { int x; narrow = x = b ? 1 : 2; a[0] = narrow = b ? 3 : 4; return a[b ? 0 : 1]++ + x; }
    long wideCopies(boolean b, long[] a) { real = wide = b ? 1 : 2; return a[b ? 0 : 1] = wide++; }
    void drops(boolean b) { (b ? this : null).real = 1; (b ? this : null).wide += 2; }
    byte narrowed(boolean b) { return b ? (byte) narrow : 0; }
}

class Merges {
    static Base either(boolean b, Base.Left l, Base.Right r) { Base.Middle m = b ? (Base.Middle) l : r; return m; }
    static int shape(Base.Left l, Base.Solid s) { Base.Shape x = l; if (s != null) x = s; return x.sides(); }
    static Object[] arrays(int n) { Base[][] g = new Base.Left[n][2]; if (n > 1) g = new Base.Right[1][]; g[0][0] = null; return g; }
    static Cloneable rows(Object o) { Cloneable c = new int[1]; while (o instanceof String[]) { c = (String[]) o; o = c; } return c; }
    static Object built(int n) { return new StringBuffer(n > 0 ? "a" : "b").append(new Base.Left()); }
    static void loop(Base[] all) { Base last = null; for (int i = 0; i < all.length; i++) if (last != all[i]) last = all[i]; }
}

class Handlers {
    Handlers(Object o) { try { o.notify(); } catch (Base.Trouble t) { throw new Error(t); } }
    static int guarded(Base b) { try { return b.hashCode(); } catch (IllegalStateException e) { return 0; } finally { b = null; } }
    static long nested(long n, String s) {
        try { try { n++; } finally { s = s.trim(); } } finally { try { s.length(); } finally { n--; } }
        return n;
    }
    static void locked(Object o) throws java.io.IOException { synchronized (o) { if (o == "") throw new java.io.EOFException(); } }
    static Object again(int n) { Object o; for (;;) try { o = new Base(); if (n-- > 0) continue; break; } finally { if (n == 5) return null; } return o; }
}

class Guarded extends Base {
    Guarded() { try { touch(); } catch (Error e) { count++; } }
    Guarded(int n) { this(); try { touch(); } catch (Error e) { if (n > 0) throw e; throw new Error(); } }
    Guarded(long n) { try { touch(); } catch (Error e) { if (n > 0) throw e; } }
    Guarded(float n) { try { touch(); } catch (Error e) { for (;;) while (n > 0) n--; } }
    Guarded(double n) { try { touch(); } catch (Error e) { try { throw e; } catch (LinkageError inner) { n++; } } }
    Guarded(char n) { try { touch(); } catch (Error e) { switch (n) { case 1: case 2: case 3: throw e; case 4: return; } throw e; } }
    Guarded(byte n) { try { touch(); } catch (Error e) { switch (n) { case 1: n++; case 99: throw e; default: throw null; } } }
    Guarded(short n) { try { touch(); } catch (Error e) { switch (n) { case 1: case 99: throw e; } } }
    Guarded(Object o) { try { o.notify(); } finally { count++; } }
}

interface Constants extends Base.Shape {
    int LIMIT = 9;
    double RATE = Math.random();

    void run(String[] arguments) throws Exception;
}
