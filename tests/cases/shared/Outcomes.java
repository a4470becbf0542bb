import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Prints what a piece of code gives or throws. */
class Outcomes {
    private static String root;

    interface Action {
        void run() throws Exception;
    }

    static void show(String label, Callable<?> code) {
        Object outcome;
        try {
            outcome = code.call();
        } catch (Throwable thrown) {
            outcome = thrown;
        }
        String text = String.valueOf(outcome);
        System.out.println(label + ": " + (root == null ? text : text.replace(root, "ROOT")));
    }

    /** From now on this folder, whose name differs from run to run, is shown as ROOT. */
    static <T> T asRoot(T folder) {
        root = folder.toString();
        return folder;
    }

    static void attempt(String label, Action action) {
        show(label, () -> {
            action.run();
            return "done";
        });
    }

    /** Shows the outcome of code that blocks on a thread of its own, until this thread does something to end that. */
    static void showBlocked(String label, Callable<?> code, Release release) throws Exception {
        Thread thread = new Thread(() -> show(label, code));
        thread.start();
        while (thread.isAlive() && !isInSystemCall(thread)) Thread.sleep(2);
        Thread.sleep(20);
        release.run(thread);
        thread.join();
    }

    interface Release {
        void run(Thread blocked) throws Exception;
    }

    private static boolean isInSystemCall(Thread thread) {
        StackTraceElement[] frames = thread.getStackTrace();
        return frames.length > 0
                && frames[0].isNativeMethod()
                && frames[0].getMethodName().matches("(?i).*(accept|read|write|receive|poll|wait|park|lock).*");
    }

    static <T> FutureTask<T> inBackground(Callable<T> code) {
        FutureTask<T> task = new FutureTask<>(code);
        new Thread(task).start();
        return task;
    }
}
