// Watch for: this copy is hidden by the one on the class path,
// unless its loader searches before it asks its parent.
public class Greeter {
    @Override
    public String toString() {
        return "hello from the web app";
    }
}
