package host;

/** What plug-ins share with their host. The plug-in has a copy of its own. */
public class Api {
    public interface Greeter {}

    public static class Ticket {}
}
