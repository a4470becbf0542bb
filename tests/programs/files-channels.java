import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;

/** File channels: positions, transfers, locks and maps. */
class Main extends Outcomes {
    static Path root;

    public static void main(String[] args) throws Exception {
        root = asRoot(Files.createTempDirectory("files-channels"));
        try {
            positions(root.resolve("text"));
            transfers(root.resolve("text"), root.resolve("target"));
            locks(root.resolve("text"));
            maps(root.resolve("mapped"));
            mapsAndOtherWriters(root.resolve("shared"));
            largeMap(root.resolve("large"));
        } finally {
            for (File file : root.toFile().listFiles()) file.delete();
            Files.delete(root);
        }
    }

    static void positions(Path path) throws Exception {
        FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE);
        show("write", () -> channel.write(bytes("hello")) + " " + channel.position());
        show("gather", () -> channel.write(new ByteBuffer[] {bytes(", "), bytes(""), bytes("wide world")}));
        show("write at", () -> channel.write(bytes("J"), 0) + " " + channel.position() + " " + channel.size());
        ByteBuffer first = ByteBuffer.allocateDirect(4), second = ByteBuffer.allocate(40);
        show("scatter", () -> channel.position(1).read(new ByteBuffer[] {first, second}) + " " + first.get(3));
        show("scattered", () -> new String(second.array(), 0, second.position()));
        show("at the end", () -> channel.read(second) + " " + channel.read(new ByteBuffer[] {second}));
        show("read at", () -> channel.read(second, 14) + " " + channel.read(second, 100));
        show("truncate", () -> channel.truncate(11).position() + " " + text(path));
        channel.force(true);
        channel.force(false);
        channel.close();
        show("closed", channel::size);
        try (FileChannel appender = FileChannel.open(path, APPEND)) {
            show("append", () -> appender.write(bytes("!")) + " " + appender.position());
        }
        show("interrupted", () -> {
            FileChannel reader = FileChannel.open(path);
            Thread.currentThread().interrupt();
            return reader.read(second);
        });
        Thread.interrupted();
    }

    static void transfers(Path from, Path to) throws Exception {
        try (FileChannel source = FileChannel.open(from); FileChannel target = FileChannel.open(to, CREATE, WRITE)) {
            show("to", () -> source.transferTo(7, 100, target) + " " + source.position() + " " + target.position());
            show("from", () -> target.transferFrom(source, 4, 5) + " " + source.position() + " " + target.position());
            show("result", () -> text(to));
            FileChannel console = new FileOutputStream(FileDescriptor.out).getChannel();
            show("to the console", () -> source.transferTo(0, 7, console));
        }
    }

    static void locks(Path path) throws Exception {
        try (FileChannel one = FileChannel.open(path, READ, WRITE);
                FileChannel other = FileChannel.open(path, READ, WRITE)) {
            FileLock lock = one.lock(0, 5, false);
            show("overlapping", () -> other.tryLock(4, 2, true));
            show("beside", () -> other.tryLock(5, 2, true));
            lock.release();
            show("released", () -> lock.isValid() + " " + other.tryLock(0, 5, false));
        }
    }

    static void maps(Path path) throws Exception {
        MappedByteBuffer survivor;
        try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE)) {
            MappedByteBuffer shared = channel.map(READ_WRITE, 3, 9000);
            show("grown", channel::size);
            shared.put(bytes("mapped")).put(8999, (byte) 7);
            show("a read sees the map", () -> text(path).substring(3, 9) + " " + Files.readAllBytes(path)[9002]);
            MappedByteBuffer readOnly = channel.map(READ_ONLY, 0, 20), own = channel.map(PRIVATE, 0, 20);
            channel.write(bytes("W"), 4);
            show("maps see a write", () -> (char) shared.get(1) + " " + (char) readOnly.get(4));
            own.put(3, (byte) 'P');
            shared.put(2, (byte) 'F');
            shared.force().load();
            show("forced", () -> (char) readOnly.get(5) + " " + (char) own.get(3) + " " + text(path).substring(3, 9));
            show("empty", () -> channel.map(READ_ONLY, 0, 0).capacity() + " " + shared.isLoaded());
            survivor = shared;
        }
        survivor.put(0, (byte) 'S');
        show("after closing", () -> text(path).substring(3, 9));
    }

    static void mapsAndOtherWriters(Path path) throws Exception {
        try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE)) {
            MappedByteBuffer one = channel.map(READ_WRITE, 0, 9000), other = channel.map(READ_WRITE, 0, 9000);
            one.put(1, (byte) 'b');
            other.put(0, (byte) 'a').put(2, (byte) 'c');
            show("both maps' writes", () -> text(path).substring(0, 3));
            one.put(3, (byte) 'd');
            Process child = new ProcessBuilder("head", "-c4").redirectInput(path.toFile()).start();
            show("a child sees the map", () -> new BufferedReader(new InputStreamReader(child.getInputStream())).readLine());
            one.put(4, (byte) 'e').put(8000, (byte) 'x');
            channel.truncate(5);
            one.force();
            show("cut", () -> text(path));
            one.put(4, (byte) 'f');
            Files.write(path, "new".getBytes());
            one.force();
            show("written anew", () -> text(path));
        }
    }

    static void largeMap(Path path) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(17 << 20);
            file.writeLong(1234567890123L);
            show("large", () -> file.getChannel().map(READ_ONLY, 1, file.length() - 1).getLong((17 << 20) - 1));
        }
    }

    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    static String text(Path path) throws IOException {
        return new String(Files.readAllBytes(path));
    }
}
