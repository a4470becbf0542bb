import java.lang.reflect.Method;
import java.util.function.Supplier;

public class Main {
    static class First { }

    public static class Guest {
        public static void link() {
            Supplier<String> lambda = () -> "lambda";
            lambda.get();
        }

        public static void name() {
            Guest.class.getEnclosingClass();
        }

        public static void nothing() { }
    }

    static class Last { }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = new DirLoader("own", "app", null) {
            @Override
            public Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                System.out.println("asked for " + name);
                return super.loadClass(name, resolve);
            }
        };
        Class<?> guest = Class.forName("Main$Guest", true, loader);
        for (String name : new String[] {"link", "name", "nothing"}) {
            Method method = guest.getMethod(name);
            for (int i = 0; i < 20; i++) method.invoke(null);
        }
    }
}
