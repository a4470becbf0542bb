// Watch for: steps 10 and 11 of Settings, and later step 5.
//
// A class gets one attempt. The first error is dropped, and all that
// the second use is told is "Could not initialize class".
public class Main {
    public static void main(String[] args) {
        try {
            Class.forName("Settings");
        } catch (Throwable ignored) {
            System.out.println("could not preload, never mind");
        }
        System.out.println("port " + Settings.PORT);
    }
}

class Settings {
    static final int PORT = Integer.parseInt("80 80");
}
