import java.lang.reflect.Method;
import java.security.Permission;

public class Main {
    static boolean isClosed;
    static java.util.List<String> asked = new java.util.ArrayList<>();

    public static void main(String[] args) throws Exception {
        DirLoader parent = new DirLoader("parent", "app", null), child = new DirLoader("child", "app", parent);
        parent.loadClass("secret.Thing");
        Class<?>[] users = {parent.loadClass("User"), child.define("User", DirLoader.read("app", "User"))};
        asked.add("so that the manager needs no new class");
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(Permission permission) { }

            @Override
            public void checkPackageAccess(String name) {
                asked.add(name);
                if (name.equals("secret") && isClosed) throw new SecurityException(name);
            }
        });
        for (Class<?> user : users) {
            Method use = user.getMethod("use");
            for (int i = 0; i < 3; i++) {
                isClosed = i != 1;
                try {
                    System.out.println(use.invoke(null));
                } catch (Exception thrown) {
                    Report.failure("use", thrown);
                }
            }
        }
    }
}
