import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.zip.*;

/** Makes as many classes, jars, loaders, threads or events as it is told. */
public class Scaling {
    public static class Template000000 {
        static int value = String.valueOf(1).length();
    }

    static class Definer extends ClassLoader {
        Class<?> define(int number) throws Exception {
            byte[] bytes = bytes(number);
            return Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
        }
    }

    static String template;

    static String name(int number) {
        return "Scaling$Template" + String.valueOf(1000000 + number).substring(1);
    }

    static byte[] bytes(int number) throws IOException {
        return template.replace(name(0), name(number)).getBytes("ISO-8859-1");
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        template = new String(Files.readAllBytes(Paths.get(Scaling.class.getResource(name(0) + ".class").toURI())), "ISO-8859-1");
        List<Object> kept = new ArrayList<>();
        Definer definer = new Definer();
        CountDownLatch end = new CountDownLatch(1);
        for (int i = 1; i <= count; i++) {
            if (args[0].equals("classes")) {
                kept.add(definer.define(i));
            } else if (args[0].equals("loaders")) {
                kept.add(new Definer().define(i));
            } else if (args[0].equals("events")) {
                Class.forName("Scaling");
            } else if (args[0].equals("threads")) {
                new Thread(new java.util.concurrent.FutureTask<>(() -> { end.await(); return null; })).start();
            } else {
                File jar = new File(i + ".jar");
                try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(jar))) {
                    out.putNextEntry(new ZipEntry(name(i) + ".class"));
                    out.write(bytes(i));
                }
                kept.add(jar.toURI().toURL());
            }
        }
        end.countDown();
        if (args[0].equals("jars")) new URLClassLoader(kept.toArray(new URL[0]), null).loadClass(name(count));
    }
}
