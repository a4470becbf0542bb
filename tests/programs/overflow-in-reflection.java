/** A handler whose catch type has yet to be loaded meets a stack that is full. */
public class Main {
    public static void recurse() throws Exception {
        Main.class.getMethod("recurse").invoke(null);
    }

    public static void main(String[] args) throws Exception {
        Thread small = new Thread(null, () -> {
            try {
                recurse();
            } catch (Throwable thrown) {
                while (thrown.getCause() != null) thrown = thrown.getCause();
                System.out.println(thrown.getClass());
            }
        }, "small", 256 << 10);
        small.start();
        small.join();
    }
}
