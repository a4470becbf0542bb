// Watch for: Main runs with this version.
public class Cart {
    public Cart add(String item) {
        return this;
    }
}
