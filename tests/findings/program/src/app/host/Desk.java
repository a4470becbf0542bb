package host;

public class Desk {
    public interface Counter {
        void serve(Api.Ticket ticket);
    }

    public static class HostGreeter implements Api.Greeter {}

    public static final Api.Ticket FIRST = new Api.Ticket();

    public static void take(Api.Ticket ticket) {}
}
