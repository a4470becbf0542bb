import java.lang.reflect.InvocationTargetException;
import java.nio.file.*;
import java.util.*;

/**
 * Tries each rule of the named .rules files. A rule starts with "== title", and Assembler says how its classes are
 * written. "run CODE" stands for a class T with that code, which is run twice to show what sticks. A class is defined
 * by the child of two loaders, unless its line ends in "in parent" or "in both". The rules of verification are
 * tried in each class file version that has a verifier of its own.
 */
public class Main {
    static class Loader extends ClassLoader {
        final String label;
        final Map<String, byte[]> classes = new HashMap<>();

        Loader(String label, ClassLoader parent) {
            super(parent);
            this.label = label;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null || bytes == null) return loaded != null ? loaded : super.loadClass(name, resolve);
            Host.say(label + " defines " + name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] files) throws Exception {
        for (String file : files) {
            String text = new String(Files.readAllBytes(Paths.get("app", file + ".rules")), "UTF-8");
            for (String rule : text.split("(?m)^== ")) {
                for (String version : (file.equals("verification") ? "49 50 52" : "52").split(" ")) {
                    if (!rule.isEmpty()) attempt(rule.split("\n"), version);
                }
            }
        }
    }

    static void attempt(String[] lines, String version) {
        System.out.println(lines[0] + " (" + version + ")");
        Loader parent = new Loader("parent", Main.class.getClassLoader()), child = new Loader("child", parent);
        for (int start = 1, end; start < lines.length; start = end) {
            List<String> members = new ArrayList<>();
            for (end = start + 1; end < lines.length && lines[end].startsWith(" "); end++) members.add(lines[end].trim());
            String header = lines[start];
            if (header.isEmpty()) continue;
            if (header.startsWith("run ")) {
                members.add("method public static run()V: " + header.substring(4) + ", return");
                header = "public class T version " + version;
            }
            Assembler assembler = new Assembler(header, members);
            String name = assembler.name.replace('/', '.');
            if (header.endsWith(" in parent") || header.endsWith(" in both")) parent.classes.put(name, assembler.bytes());
            if (!header.endsWith(" in parent")) child.classes.put(name, assembler.bytes());
        }
        for (int round = 0; round < 2; round++) {
            try {
                Class.forName("T", true, child).getMethod("run").invoke(null);
                Host.say("done");
            } catch (InvocationTargetException thrown) {
                Report.failure("    running", thrown.getCause());
            } catch (Throwable thrown) {
                Report.failure("    starting", thrown);
            }
        }
    }
}
