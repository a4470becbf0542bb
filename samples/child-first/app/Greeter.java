// Watch for: this copy is on the class path, so the app loader
// defines it. It is the one that "Greeter" means inside Main.
public class Greeter {
    @Override
    public String toString() {
        return "hello from the class path";
    }
}
