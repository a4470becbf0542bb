/** Exceptions with and without stack traces, thrown by the program and by the VM, through several frames. */
public class Exceptions {
    static final RuntimeException SHARED = new RuntimeException("shared");
    static int cleanups;

    static int descend(int depth, int kind, int[] array) {
        try {
            if (depth > 0) return descend(depth - 1, kind, array) + 1;
            if (kind == 0) throw new IllegalStateException("fresh");
            if (kind == 1) throw SHARED;
            return kind == 2 ? array[kind] : array.length / (kind - 3);
        } finally {
            cleanups++;
        }
    }

    public static void main(String[] args) {
        int caught = 0;
        for (int i = 0; i < 300000; i++) {
            try {
                descend(i % 6, i % 4, new int[1]);
            } catch (IllegalStateException | ArithmeticException expected) {
                caught += 2;
            } catch (RuntimeException expected) {
                caught++;
            }
        }
        System.out.println(caught + " " + cleanups);
    }
}
