// release 11
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.*;

/** Cleaners run once, by hand or after a collection, and direct buffers give their memory back. */
public class Main {
    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        Cleaner.Cleanable early = cleaner.register(args, () -> System.out.println("cleaned by hand"));
        early.clean();
        early.clean();
        CompletableFuture<Boolean> cleaned = new CompletableFuture<>();
        cleaner.register(new Object(), () -> cleaned.complete(Thread.currentThread().isDaemon()));
        System.gc();
        System.out.println("cleaned on a daemon: " + cleaned.get(20, TimeUnit.SECONDS));
        long sum = 0;
        for (int i = 0; i < 40; i++) sum += ByteBuffer.allocateDirect(1 << 20).putInt(8, i).getInt(8);
        System.out.println(sum);
    }
}
