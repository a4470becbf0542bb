// Watch for: "calls" counts only the calls to version 1.
import java.util.function.Supplier;

public class Library implements Supplier<String> {
    static int calls;

    static {
        System.out.println("Library.<clinit> of version 1");
    }

    @Override
    public String get() {
        calls++;
        return "version 1, call " + calls;
    }
}
