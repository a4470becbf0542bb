import java.io.*;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.Callable;

/** java.io: streams, random access and File. */
class Main extends Outcomes {
    static File root;

    public static void main(String[] args) throws Exception {
        root = asRoot(Files.createTempDirectory("files-io").toFile().getCanonicalFile());
        try {
            streams(new File(root, "stream"));
            randomAccess(new File(root, "random"));
            files(new File(root, "file"));
            canonicalPaths();
        } finally {
            remove(root);
        }
        new FileOutputStream(FileDescriptor.out).write("straight to the descriptor\n".getBytes());
        show("standard descriptors", () -> FileDescriptor.in.valid() && FileDescriptor.err.valid());
        show("entropy", () -> new FileInputStream("/dev/urandom").read(new byte[16]));
        show("null device", () -> new FileInputStream("/dev/null").read());
        show("full device", () -> { new FileOutputStream("/dev/full").write(1); return null; });
    }

    static void streams(File file) throws Exception {
        show("missing", () -> new FileInputStream(file));
        show("read a folder", () -> new FileInputStream(root));
        show("write a folder", () -> new FileOutputStream(root));
        show("long name", () -> new FileOutputStream(new File(root, new String(new char[300]).replace('\0', 'x'))));
        FileOutputStream out = new FileOutputStream(file);
        out.write(0x1FF);
        out.write("0123456789".getBytes(), 2, 6);
        out.getFD().sync();
        show("under a file", () -> new FileOutputStream(new File(file, "x")));
        show("write out of range", () -> { out.write(new byte[2], 1, 2); return null; });
        show("write null", () -> { out.write(null, 0, 0); return null; });
        show("read what is for writing", () -> new FileInputStream(out.getFD()).read());
        out.close();
        out.close();
        show("write closed", () -> { out.write(1); return null; });
        show("write nothing closed", () -> { out.write(new byte[0]); return "fine"; });
        show("sync closed", () -> { out.getFD().sync(); return null; });
        try (FileOutputStream more = new FileOutputStream(file, true)) {
            more.write("end".getBytes());
            show("appended", () -> more.getChannel().position());
        }

        FileInputStream in = new FileInputStream(file);
        byte[] buffer = new byte[6];
        show("available", in::available);
        show("byte", in::read);
        show("part", () -> in.read(buffer, 1, 3) + " " + Arrays.toString(buffer));
        show("nothing", () -> in.read(buffer, 6, 0));
        show("out of range", () -> in.read(buffer, -1, 1));
        show("overflowing range", () -> in.read(buffer, 1, Integer.MAX_VALUE));
        show("skip back", () -> in.skip(-2) + " " + in.read());
        show("skip before the start", () -> in.skip(-100));
        show("skip past the end", () -> in.skip(100) + " " + in.available() + " " + in.read() + " " + in.read(buffer));
        show("write what is for reading", () -> { new FileOutputStream(in.getFD()).write(1); return null; });
        in.close();
        show("read closed", in::read);
        show("available closed", in::available);
        show("valid closed", () -> in.getFD().valid());
    }

    static void randomAccess(File file) throws Exception {
        show("missing", () -> new RandomAccessFile(file, "r"));
        for (String mode : new String[] {"rw", "rws", "rwd"}) {
            try (RandomAccessFile access = new RandomAccessFile(file, mode)) {
                access.seek(access.length() + 2);
                access.writeUTF(mode);
                access.writeInt(-2);
                show(mode, () -> access.getFilePointer() + " of " + access.length());
            }
        }
        RandomAccessFile access = new RandomAccessFile(file, "rw");
        show("read", () -> access.readShort() + " " + access.readUTF() + " " + access.readInt());
        show("shrink", () -> { access.setLength(4); return access.getFilePointer() + " " + access.read(); });
        show("grow", () -> { access.setLength(40); return access.getFilePointer() + " of " + access.length(); });
        show("negative length", () -> { access.setLength(-1); return null; });
        show("past the end", () -> { access.seek(38); return access.readInt(); });
        access.close();
        show("length closed", access::length);
        try (RandomAccessFile reader = new RandomAccessFile(file, "r")) {
            show("write a reader", () -> { reader.write(1); return null; });
            show("shrink a reader", () -> { reader.setLength(0); return null; });
        }
    }

    static void files(File file) throws Exception {
        Callable<?> facts = () -> Arrays.asList(file.exists(), file.isFile(), file.isDirectory(), file.canRead(),
                file.canExecute(), file.isFile() ? file.length() : 0, file.list() == null);
        show("missing", facts);
        show("missing changes", () -> Arrays.asList(file.delete(), file.setReadOnly(), file.setLastModified(1),
                file.renameTo(file), file.lastModified(), file.getTotalSpace()));
        show("create", () -> file.createNewFile() + " " + file.createNewFile() + " " + new File("/").createNewFile());
        show("create in no folder", () -> new File(root, "no/such").createNewFile());
        show("created", facts);
        show("time", () -> file.setLastModified(1234567890123L) + " " + file.lastModified());
        Callable<?> mode = () -> new TreeSet<>(Files.getPosixFilePermissions(file.toPath()));
        show("for all", () -> file.setReadable(true, false) + " " + file.setWritable(true, false) + " " + mode.call());
        show("executable", () -> file.setExecutable(true) + " " + file.canExecute() + " " + mode.call());
        show("not readable", () -> file.setReadable(false) + " " + mode.call());
        show("read-only", () -> file.setReadOnly() + " " + mode.call());
        show("rename", () -> file.renameTo(new File(root, ".hidden")) + " " + new File(root, ".hidden").isHidden());
        show("folders", () -> new File(file, "a/b").mkdirs() + " " + file.mkdir() + " " + file.delete());
        show("folder", facts);
        show("list", () -> new TreeSet<>(Arrays.asList(root.list())));
        show("empty list", () -> new File(file, "a/b").list().length + " " + new File(file, "a/b").delete());
        show("space", () -> root.getTotalSpace() >= root.getFreeSpace() && root.getUsableSpace() > 0);
        show("temporary", () -> File.createTempFile("prefix", ".x", root).isFile());
    }

    static void canonicalPaths() throws Exception {
        Files.createSymbolicLink(new File(root, "link").toPath(), new File("file/a").toPath());
        Files.createSymbolicLink(new File(root, "loop").toPath(), new File("loop").toPath());
        String[] names = {"link", "link/..", "link/no/../such", "no/./such/../..", "stream/x", "loop", "loop/x"};
        for (String name : names) show(name, () -> new File(root, name).getCanonicalPath());
        show("above the root", () -> new File("/../no-such-folder/../../x").getCanonicalPath());
        new File(root, "link").delete();
    }

    static void remove(File file) {
        for (File child : file.isDirectory() ? file.listFiles() : new File[0]) remove(child);
        file.delete();
    }
}
