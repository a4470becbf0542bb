// release 17
import java.util.concurrent.atomic.AtomicInteger;

/** A thread that meets a class just as its initialiser fails is told the cause, wherever a turn may end. */
public class Main extends ClassLoader {
    public static volatile int work;
    public static Runnable meanwhile;

    public static class Failing {
        static {
            meanwhile.run();
            for (int i = 0; i < work; i++) { }
            if (work >= 0) throw new IllegalStateException();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Main.class.getResourceAsStream("Main$Failing.class").readAllBytes();
        AtomicInteger bare = new AtomicInteger();
        for (int round = 0; round < 2000; round++, work = 20_000 + round * 5) {
            Class<?> failing = new Main().defineClass(null, bytes, 0, bytes.length);
            Runnable use = () -> {
                try {
                    Class.forName(failing.getName(), true, failing.getClassLoader());
                } catch (LinkageError | ClassNotFoundException error) {
                    if (error.getCause() == null) bare.incrementAndGet();
                }
            };
            Thread other = new Thread(use), busy = new Thread(() -> { while (other.isAlive()) Thread.yield(); });
            meanwhile = () -> { other.start(); busy.start(); };
            use.run();
            other.join();
            busy.join();
        }
        System.out.println("without a cause: " + bare);
    }
}
