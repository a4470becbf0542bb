import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import lib.Lib;
import lib.Pipeline;

public class BadClasses {
    static class Mailer extends Lib.Module {
        @Override
        public void stop() {}
    }

    public static class FinalMethod {
        public static void main(String[] args) { new Mailer(); }
    }

    public static class NowInterface {
        public static void main(String[] args) { System.out.println(Pipeline.row().size()); }
    }

    static class Plain {}

    public static class Damaged extends ClassLoader {
        public static void main(String[] args) throws Exception {
            byte[] bytes = Files.readAllBytes(Paths.get("app/BadClasses$Plain.class"));
            if (args[0].equals("newer")) bytes[7] = 99;
            if (args[0].equals("cut")) bytes = Arrays.copyOf(bytes, bytes.length / 2);
            new Damaged().defineClass(args[0].equals("misnamed") ? "Other" : "BadClasses$Plain", bytes, 0, bytes.length);
        }
    }

    public static class TriesNewer {
        public static void main(String[] args) throws Exception {
            try {
                Damaged.main(new String[] {"newer"});
            } catch (UnsupportedClassVersionError older) {
                System.out.println("the older way");
            }
        }
    }
}
