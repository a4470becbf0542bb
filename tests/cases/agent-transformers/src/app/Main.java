import agent.Agent;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;
import java.util.jar.JarFile;
import java.util.zip.Adler32;

public class Main {
    static class Base {}

    static class Greeting extends Base {
        static String text() {
            return "step 0";
        }
    }

    static class Broken {}

    public static void main(String[] args) throws Exception {
        System.out.println(Greeting.text() + " on " + System.getProperty("java.class.path"));
        try {
            new Broken();
        } catch (NoClassDefFoundError wrongName) {
            System.out.println(wrongName);
        }
        try {
            new Adler32().update(new byte[0], 0, 1);
        } catch (RuntimeException outOfBounds) {
            for (StackTraceElement frame : outOfBounds.getStackTrace())
                if (frame.getClassName().endsWith("Adler32")) System.out.println(frame.getFileName());
        }
        System.out.println(Class.forName("helper.Helper").getClassLoader());

        Instrumentation tool = Agent.instrumentation;
        tool.appendToSystemClassLoaderSearch(new JarFile("late.jar"));
        System.out.println(Class.forName("Late").getClassLoader() == Main.class.getClassLoader());
        tool.appendToBootstrapClassLoaderSearch(new JarFile("late.jar"));
        System.out.println(Class.forName("Late", false, null).getClassLoader());
        System.out.println(Arrays.asList(tool.isRedefineClassesSupported(), tool.isRetransformClassesSupported(),
                tool.isNativeMethodPrefixSupported(), tool.isModifiableClass(Main.class),
                tool.isModifiableClass(int[].class), tool.getObjectSize(new long[10]) >= 80));
        for (Class<?> sought : new Class<?>[] {Base.class, String.class, String[].class, int.class}) {
            System.out.println(Arrays.asList(tool.getAllLoadedClasses()).contains(sought) + " "
                    + Arrays.asList(tool.getInitiatedClasses(Main.class.getClassLoader())).contains(sought));
        }
    }
}
