import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

/** Each strength of reference, finalizers that revive their objects, and what a full heap clears. */
public class Main {
    static final BlockingQueue<Object> REVIVED = new LinkedBlockingQueue<>();

    static class Mortal {
        final Object held = new Object();

        @Override
        protected void finalize() {
            REVIVED.add(this);
            throw new IllegalStateException("nobody hears this");
        }
    }

    static <T> T collectUntil(Callable<T> poll) throws Exception {
        for (int i = 0; i < 200; i++) {
            System.gc();
            T result = poll.call();
            if (result != null) return result;
            Thread.sleep(10);
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(new Object(), queue), soft = new SoftReference<>(new int[1000], queue);
        System.out.println("weak is queued: " + (collectUntil(queue::poll) == weak) + ", cleared: " + (weak.get() == null));
        System.out.println("soft is kept: " + (soft.get() != null));

        Mortal mortal = new Mortal();
        Reference<Object> inner = new WeakReference<>(mortal.held), phantom = new PhantomReference<>(mortal, queue);
        mortal = null;
        Object revived = collectUntil(REVIVED::poll);
        System.out.println("revived: " + (revived != null) + ", weak is cleared first: " + (inner.get() == null));
        System.out.println("phantom waits: " + (queue.poll() == null) + " " + (revived.hashCode() != 0));
        revived = null;
        System.out.println("phantom is queued: " + (collectUntil(queue::poll) == phantom) + ", finalized once: " + REVIVED.isEmpty());

        Reference<Object> byHand = new WeakReference<>("literal", queue);
        System.out.println("enqueue: " + byHand.enqueue() + " " + byHand.enqueue() + " " + (queue.remove(1000) == byHand));

        Map<Object, String> map = new WeakHashMap<>();
        map.put(new Object(), "gone");
        map.put(Main.class, "kept");
        System.out.println(collectUntil(() -> map.size() == 1 ? map.values() : null));

        Reference<String> interned = new WeakReference<>(new String(new char[] {'r', 'a', 'r', 'e'}).intern());
        System.out.println("an interned string is collected: " + collectUntil(() -> interned.get() == null ? true : null));
    }
}
