// Watch for: Main is compiled against this version.
public class Cart {
    public void add(String item) {}
}
