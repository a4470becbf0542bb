package agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

public class Agent {
    public static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        System.out.println("premain " + options + " on " + Thread.currentThread().getName());
        instrumentation = given;
        if (options == null) {
            given.addTransformer(new Replacer("Main$Greeting", "step 0", "step 1"));
            given.addTransformer(new Replacer("Main$Broken", "Main$Broken", "Main$Woken_"));
            given.addTransformer(new Replacer("java/util/zip/Adler32", "Adler32.java", "Changed.java"));
        } else {
            // Those that can retransform come after all others, whichever agent they are of.
            given.addTransformer(new Replacer("Main$Greeting", "step 1", "step 2"), true);
            given.addTransformer(new Watcher());
        }
    }

    /** Replaces a text in one class by another of the same length. */
    static class Replacer implements ClassFileTransformer {
        final String target, from, to;

        Replacer(String target, String from, String to) {
            this.target = target;
            this.from = from;
            this.to = to;
        }

        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (!target.equals(name)) return null;
            return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    static class Watcher implements ClassFileTransformer {
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
            if (name == null || !name.startsWith("Main") && !name.startsWith("helper")) return bytes;
            System.out.println("sees " + name + " " + (loader == null) + " " + (domain == null) + " " + old);
            // The JDK ignores it.
            throw new IllegalStateException();
        }
    }
}
