import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** What the VM itself answers about threads and monitors. */
public class Main extends Report {
    static int nest(Object lock, int depth) throws InterruptedException {
        synchronized (lock) {
            if (depth > 0) return nest(lock, depth - 1) + 1;
            lock.wait(1);
            return Thread.holdsLock(lock) ? 0 : -1000;
        }
    }

    static void await(CountDownLatch latch, int depth) throws InterruptedException {
        if (depth > 0) await(latch, depth - 1);
        else latch.await();
    }

    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        attempt("wait", () -> { lock.wait(); return null; });
        attempt("notify", () -> { lock.notify(); return null; });
        attempt("negative wait", () -> { synchronized (lock) { lock.wait(-1); } return null; });
        attempt("negative sleep", () -> { Thread.sleep(-1); return null; });
        attempt("deep", () -> nest(lock, 300) + " " + Thread.holdsLock(lock));
        attempt("interrupted sleep", () -> { Thread.currentThread().interrupt(); Thread.sleep(0); return null; });
        attempt("interrupted park", () -> { Thread.currentThread().interrupt(); LockSupport.park(); return Thread.interrupted(); });

        CountDownLatch release = new CountDownLatch(1);
        Thread waiter = new Thread(new ThreadGroup("own"), () -> attempt("await", () -> { await(release, 1500); return null; }), "waiter");
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        System.out.println(waiter.getStackTrace()[0].getMethodName() + " " + Thread.getAllStackTraces().containsKey(waiter)
                + " " + waiter.getThreadGroup().activeCount() + " " + LockSupport.getBlocker(waiter).getClass());
        attempt("frames", () -> waiter.getStackTrace().length + " " + Thread.getAllStackTraces().get(waiter).length);
        attempt("restart", () -> { waiter.start(); return null; });
        waiter.interrupt();
        waiter.join();
        System.out.println(waiter.getState() + " " + waiter.isAlive() + " " + waiter.getStackTrace().length + " " + waiter.getThreadGroup());

        Thread failing = new Thread(() -> { throw new Error("uncaught"); });
        failing.setUncaughtExceptionHandler((thread, thrown) -> System.out.println(thread.getName() + " " + thrown));
        failing.start();
        failing.join();

        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        Future<String> late = timer.schedule(() -> "late", 1, TimeUnit.HOURS);
        attempt("timeout", () -> late.get(5, TimeUnit.MILLISECONDS));
        attempt("scheduled", () -> timer.schedule(() -> "soon", 5, TimeUnit.MILLISECONDS).get());
        System.out.println(timer.shutdownNow().size() + " " + timer.awaitTermination(20, TimeUnit.SECONDS));
        System.out.println(java.util.stream.LongStream.range(0, 20000).parallel().map(n -> n * n).sum());
        System.out.println(CompletableFuture.supplyAsync(() -> 1 / args.length).exceptionally(thrown -> -1).get());
    }
}
