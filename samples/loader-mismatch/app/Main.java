// Watch for: Session is loaded twice, from the same file.
//
// A class is its name and its loader. The second loader does not ask
// the first, so "Session cannot be cast to Session".
import java.net.URL;
import java.net.URLClassLoader;

public class Main {
    public static void main(String[] args) throws Exception {
        URL[] path = {Main.class.getResource("/")};
        ClassLoader reloaded = new URLClassLoader(path, null);
        Class<?> type = reloaded.loadClass("Main$Session");
        Object made = type.getConstructor().newInstance();
        Session session = (Session) made;
        System.out.println(session);
    }

    public static class Session {}
}
