// release 21
import java.util.concurrent.locks.LockSupport;

/** The stack of a virtual thread that waits, with or without its carrier. */
public class Main {
    static void show(Runnable task) throws InterruptedException {
        Thread thread = Thread.startVirtualThread(task);
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(5);
        for (StackTraceElement element : thread.getStackTrace()) System.out.println(element.getMethodName());
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        show(LockSupport::park);
        show(() -> {
            synchronized (args) {
                try {
                    args.wait();
                } catch (InterruptedException expected) {
                    System.out.println("interrupted");
                }
            }
        });
    }
}
