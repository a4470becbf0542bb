import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** Four threads that share a monitor, a lock, an atomic and a queue. */
public class Locks {
    static final ReentrantLock LOCK = new ReentrantLock();
    static final AtomicLong ATOMIC = new AtomicLong();
    static final BlockingQueue<Integer> QUEUE = new ArrayBlockingQueue<>(64);
    static long monitored, locked;

    static synchronized void add(int amount) {
        monitored += amount;
    }

    static Void work() throws InterruptedException {
        for (int i = 0; i < 300000; i++) {
            add(i);
            ATOMIC.addAndGet(i);
            LOCK.lock();
            try {
                locked += i;
            } finally {
                LOCK.unlock();
            }
            if (i % 16 == 0) QUEUE.put(i);
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        for (int i = 0; i < 4; i++) pool.submit(Locks::work);
        long taken = 0;
        for (int i = 0; i < 4 * 300000 / 16; i++) taken += QUEUE.take();
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
        System.out.println(monitored + " " + locked + " " + ATOMIC + " " + taken);
    }
}
