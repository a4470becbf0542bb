package host;

public class Api {
    public interface Greeter {}

    public static class Ticket {}
}
