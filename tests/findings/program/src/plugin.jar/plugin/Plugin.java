package plugin;

import host.Api;
import host.Desk;
import java.util.ServiceLoader;
import java.util.Timer;

public class Plugin {
    public static class Quiet implements Runnable {
        public void run() { System.out.println(new Api.Ticket() != null); }
    }

    public static class Late implements Runnable {
        public void run() { new Quiet().run(); }
    }

    public static class ByContext implements Runnable {
        public void run() {
            try {
                Class.forName("plugin.Plugin$Quiet", true, Thread.currentThread().getContextClassLoader());
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException("no such handler");
            }
        }
    }

    public static class Services implements Runnable {
        public void run() { ServiceLoader.load(Api.Greeter.class, getClass().getClassLoader()).iterator().next(); }
    }

    public static class Friendly implements Api.Greeter {}

    public static class Booth implements Desk.Counter {
        public void serve(Api.Ticket ticket) {}
    }

    public static class Queue implements Runnable {
        public void run() {
            Desk.take(null);
            new Api.Ticket();
        }
    }

    public static class Hook implements Runnable {
        public void run() { Runtime.getRuntime().addShutdownHook(new Thread(() -> {})); }
    }

    public static class Ticking implements Runnable {
        public void run() { new Timer("ticker", true); }
    }
}
