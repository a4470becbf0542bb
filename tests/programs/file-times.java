import java.io.File;

/** No file is newer than the clock. */
public class Main {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 50; i++) {
            File file = File.createTempFile("stamp", null);
            if (file.lastModified() > System.currentTimeMillis()) System.out.println("written in the future");
            file.delete();
        }
        System.out.println("done");
    }
}
