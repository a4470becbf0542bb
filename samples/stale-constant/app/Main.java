// Watch for: Release is never loaded.
//
// javac has copied the constant into Main, which goes on printing it
// whatever the library says by now.
public class Main {
    public static void main(String[] args) {
        System.out.println(Release.VERSION);
    }
}
