// Watch for: the worker waits at step 2, for ever.
//
// The lambda's body is a method of Main, so it cannot run until Main
// is initialised. And that waits for the worker to end.
public class Main {
    static {
        Thread worker = new Thread(() -> warmUp(), "worker");
        worker.start();
        try {
            worker.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void warmUp() {
        System.out.println("warm");
    }

    public static void main(String[] args) {
        System.out.println("ready");
    }
}
