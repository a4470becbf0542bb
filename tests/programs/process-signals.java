import java.lang.reflect.*;
import java.util.concurrent.*;

/** Signals that the program handles, and one that ends it. The compiler hides sun.misc, so it is reached by name. */
class Main {
    public static void main(String[] args) throws Exception {
        Class<?> signal = Class.forName("sun.misc.Signal"), handler = Class.forName("sun.misc.SignalHandler");
        Constructor<?> named = signal.getConstructor(String.class);
        Method handle = signal.getMethod("handle", signal, handler), raise = signal.getMethod("raise", signal);
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        Object listener = Proxy.newProxyInstance(null, new Class<?>[] {handler}, (proxy, method, arguments) -> {
            Thread thread = Thread.currentThread();
            return heard.add(arguments[0] + " on " + thread + " " + thread.isDaemon());
        });
        for (String name : new String[] {"USR1", "WINCH", "KILL", "SEGV", "NONE"}) {
            try {
                handle.invoke(null, named.newInstance(name), listener);
                raise.invoke(null, named.newInstance(name));
                System.out.println("raised " + heard.take().replaceAll("#\\d+,", ""));
                send(name);
                System.out.println("sent " + heard.take().replaceAll("#\\d+,", ""));
            } catch (InvocationTargetException refusal) {
                System.out.println(refusal.getCause());
            }
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        send("TERM");
        Thread.currentThread().join();
    }

    static void send(String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + " $PPID").start();
    }
}
