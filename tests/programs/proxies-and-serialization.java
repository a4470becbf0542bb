import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Supplier;

/** What proxies and serialization load, initialise, skip and refuse. */
public class Main {
    interface Greeter {
        String greet(int times) throws IOException;
    }

    static class Plain {
        int mark;

        Plain() {
            mark = 1;
            System.out.println("Plain.<init>");
        }
    }

    static class Saved extends Plain implements Serializable {
        static { System.out.println("Saved.<clinit>"); }
        transient String cache = "cached";
        final long[] numbers = {1, 2};
        Object next = this;
        Thread.State state = Thread.State.NEW;

        private Object readResolve() {
            cache = "resolved";
            return this;
        }
    }

    static class Echo implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
            if (method.getName().equals("hashCode")) return "no int";
            if (method.getName().equals("run")) throw new Exception("undeclared");
            return method.getName() + Arrays.toString(arguments);
        }
    }

    static byte[] write(Object object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(object);
        return bytes.toByteArray();
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T object) throws Exception {
        return (T) new ObjectInputStream(new ByteArrayInputStream(write(object))).readObject();
    }

    static void attempt(java.util.concurrent.Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable thrown) {
            Report.failure("refused", thrown);
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = Main.class.getClassLoader();
        Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {Greeter.class, Runnable.class}, new Echo());
        System.out.println(((Greeter) copy(proxy)).greet(2) + " " + proxy + " " + (proxy.getClass().getClassLoader() == loader));
        attempt(proxy::hashCode);
        attempt(() -> { ((Runnable) proxy).run(); return null; });
        attempt(() -> Proxy.newProxyInstance(null, new Class<?>[] {Greeter.class}, new Echo()));

        System.out.println(ObjectStreamClass.lookup(Saved.class).getSerialVersionUID());
        Saved saved = new Saved();
        saved.mark = 5;
        System.out.println(Arrays.hashCode(write(saved)));
        Saved again = copy(saved);
        System.out.println(again.mark + " " + again.cache + " " + Arrays.toString(again.numbers) + " " + (again.next == again) + " " + again.state);
        attempt(() -> write(new Plain()));
        attempt(() -> copy((Supplier<String> & Serializable) () -> "lambda " + args.length).get());
        attempt(() -> copy(new TreeMap<>(Collections.singletonMap(1.5f, new double[] {2.5}))).firstEntry().getValue()[0]);
        attempt(() -> copy(new IllegalStateException("saved")).getStackTrace()[0].getClassName());
        byte[] renamed = new String(write(saved), "ISO-8859-1").replace("Saved", "Other").getBytes("ISO-8859-1");
        attempt(() -> new ObjectInputStream(new ByteArrayInputStream(renamed)).readObject());
    }
}
