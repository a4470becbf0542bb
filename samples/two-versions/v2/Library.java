// Watch for: "calls" counts only the calls to version 2.
import java.util.function.Supplier;

public class Library implements Supplier<String> {
    static int calls;

    static {
        System.out.println("Library.<clinit> of version 2");
    }

    @Override
    public String get() {
        calls++;
        return "version 2, call " + calls;
    }
}
