import java.io.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.concurrent.TimeUnit;

/** Child processes: their streams, environment and ends, and a file lock that one of them meets. */
class Main {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.out.print(FileChannel.open(Paths.get(args[0]), StandardOpenOption.WRITE).tryLock() != null);
            return;
        }
        Outcomes.show("streams", () -> finish(shell("echo out; echo err >&2; exit 3")));
        Outcomes.show("merged", () -> finish(shell("echo out; echo err >&2").redirectErrorStream(true)));
        Outcomes.show("inherited", () -> finish(shell("echo inherited").inheritIO()));
        Outcomes.show("arguments", () -> finish(new ProcessBuilder("printf", "[%s]", "a b", "", "*")));
        ProcessBuilder elsewhere = shell("echo $GREETING $HOME; pwd").directory(new File("/"));
        elsewhere.environment().clear();
        elsewhere.environment().put("GREETING", "a=b");
        Outcomes.show("elsewhere", () -> finish(elsewhere));
        Outcomes.show("no program", () -> refusal(new ProcessBuilder("no-such-program")));
        Outcomes.show("no program at all", () -> refusal(new ProcessBuilder("/dev/null")));
        Outcomes.show("no folder", () -> refusal(shell("true").directory(new File("/no-such-folder"))));
        Outcomes.show("dies of a closed pipe", () -> finish(shell("yes | head -1")));

        File file = File.createTempFile("children", null);
        Outcomes.show("to a file", () -> finish(shell("echo echo script").redirectOutput(file)));
        Outcomes.show("from a file", () -> finish(new ProcessBuilder("cat").redirectInput(file)));
        file.setExecutable(true);
        Outcomes.show("bare script", () -> finish(new ProcessBuilder(file.getPath())));
        try (FileChannel channel = new RandomAccessFile(file, "rw").getChannel()) {
            String java = System.getProperty("java.home") + "/bin/java";
            FileLock lock = channel.lock();
            Outcomes.show("lock is held", () -> finish(new ProcessBuilder(java, "-cp", "app", "Main", file.getPath())));
            channel.map(FileChannel.MapMode.READ_WRITE, 0, 1);
            System.gc();
            Thread.sleep(50);
            Outcomes.show("and outlasts a map", () -> finish(new ProcessBuilder(java, "-cp", "app", "Main", file.getPath())));
            lock.release();
        }
        file.delete();
        dialogue();
    }

    static void dialogue() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        Outcomes.show("running", () -> cat.isAlive() + " " + cat.waitFor(20, TimeUnit.MILLISECONDS));
        Outcomes.showBlocked("echoed", cat.getInputStream()::read, thread -> {
            cat.getOutputStream().write(65);
            cat.getOutputStream().flush();
        });
        byte[] much = new byte[1 << 20];
        Outcomes.inBackground(() -> {
            try (OutputStream out = cat.getOutputStream()) {
                out.write(much);
                return null;
            }
        });
        Outcomes.attempt("more than a pipe holds", () -> new DataInputStream(cat.getInputStream()).readFully(much));
        Outcomes.show("ended", cat::waitFor);
        Process sleeper = new ProcessBuilder("sleep", "60").start();
        Outcomes.showBlocked("terminated", sleeper::waitFor, thread -> sleeper.destroy());
        Outcomes.show("killed", () -> new ProcessBuilder("sleep", "60").start().destroyForcibly().waitFor());
    }

    static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script);
    }

    static String finish(ProcessBuilder builder) throws Exception {
        Process process = builder.start();
        return text(process.getInputStream()) + "|" + text(process.getErrorStream()) + "|" + process.waitFor();
    }

    /** Update releases differ in the words around the error's number. */
    static String refusal(ProcessBuilder builder) {
        try {
            return builder.start().toString();
        } catch (IOException refused) {
            return refused.getMessage().replaceAll("Exec failed, error: (\\d+) \\((.*)\\) ", "error=$1, $2");
        }
    }

    static String text(InputStream in) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int c; (c = in.read()) >= 0; ) text.append(c == '\n' ? ';' : (char) c);
        return text.toString();
    }
}
