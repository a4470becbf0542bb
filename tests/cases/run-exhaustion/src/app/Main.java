import java.lang.ref.SoftReference;
import java.util.*;

public class Main {
    static int depth;

    static synchronized void recurse() {
        depth++;
        recurse();
    }

    static class Overflowing {
        static { recurse(); }
    }

    static int deepest() {
        depth = 0;
        try {
            recurse();
        } catch (StackOverflowError error) {
            System.out.println(error + " " + error.getStackTrace().length + " " + Thread.holdsLock(Main.class));
        }
        return depth;
    }

    public static void main(String[] args) throws Exception {
        int shallow = deepest();
        Thread roomy = new Thread(null, Main::deepest, "roomy", 8 << 20);
        roomy.start();
        roomy.join();
        System.out.println(shallow > 2000 && shallow < 20000 && depth > 8 * shallow);
        for (int i = 0; i < 2; i++) {
            try {
                new Overflowing();
            } catch (Error error) {
                System.out.println(error);
            }
        }

        SoftReference<byte[]> cache = new SoftReference<>(new byte[4 << 20]);
        for (int size : new int[] {100000, 100}) {
            List<long[]> hoard = new LinkedList<>();
            try {
                while (true) hoard.add(new long[size]);
            } catch (OutOfMemoryError error) {
                long bytes = hoard.size() * 8L * size;
                hoard = null;
                System.out.println(error + " " + (bytes > 16 << 20 && bytes < 32 << 20) + " " + (cache.get() == null));
            }
        }
        for (int length : new int[] {Integer.MAX_VALUE, 1 << 30}) {
            try {
                System.out.println(new int[length].length);
            } catch (OutOfMemoryError error) {
                System.out.println(error);
            }
        }
        System.out.println(Runtime.getRuntime().maxMemory() <= 32 << 20);
    }
}
