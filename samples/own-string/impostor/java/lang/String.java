// Watch for: this class is on the class path, and is never loaded.
package java.lang;

public final class String {
    static {
        System.out.println("the impostor has won");
    }
}
