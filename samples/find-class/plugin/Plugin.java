// Watch for: Helper is not loaded until run() first needs it, and
// the loader that is asked is the one that defined Plugin.
public class Plugin implements Runnable {
    static {
        System.out.println("Plugin.<clinit>");
    }

    @Override
    public void run() {
        System.out.println("Plugin.run");
        Helper.help();
    }

    static class Helper {
        static void help() {
            System.out.println("Helper.help");
        }
    }
}
