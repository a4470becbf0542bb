import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.nio.file.FileSystem;
import java.util.*;
import java.util.jar.*;
import java.util.zip.*;

/** Checksums, inflating, deflating and archives. What a deflater makes depends on the zlib, and is not shown. */
class Main extends Outcomes {
    static Path root;
    static final byte[] TEXT = new byte[50_000];

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int i = 0; i < TEXT.length; i++) TEXT[i] = (byte) ('a' + random.nextInt(5));
        root = asRoot(Files.createTempDirectory("files-zip"));
        try {
            checksums();
            streams();
            dictionaries();
            archives(root.resolve("a.jar"));
            damage(root.resolve("a.jar"));
        } finally {
            for (File file : root.toFile().listFiles()) file.delete();
            Files.delete(root);
        }
    }

    static void checksums() {
        ByteBuffer direct = ByteBuffer.allocateDirect(100).put(TEXT, 0, 100);
        CRC32 crc = new CRC32();
        Adler32 adler = new Adler32();
        for (Checksum sum : new Checksum[] {crc, adler}) {
            sum.update(0x1F0);
            sum.update(TEXT, 3, 40_000);
        }
        crc.update((ByteBuffer) ((java.nio.Buffer) direct).position(10));
        adler.update((ByteBuffer) ((java.nio.Buffer) direct).position(20));
        show("checksums", () -> crc.getValue() + " " + adler.getValue());
    }

    static void streams() throws Exception {
        Deflater deflater = new Deflater(1);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(packed, deflater, 100, true)) {
            out.write(TEXT, 0, 20_000);
            out.flush();
            deflater.setLevel(9);
            out.write(TEXT, 20_000, 20_000);
            deflater.setStrategy(Deflater.HUFFMAN_ONLY);
            out.write(TEXT, 40_000, 10_000);
        }
        show("deflated", () -> deflater.finished() + " " + deflater.getBytesRead() + " " + deflater.getAdler());
        packed.write(new byte[9]);
        byte[] bytes = packed.toByteArray(), room = new byte[TEXT.length + 100];
        Inflater inflater = new Inflater();
        inflater.setInput(bytes);
        show("inflated", () -> inflater.inflate(room) + " " + inflater.finished() + " " + inflater.getRemaining());
        show("nothing past the end is touched", () -> Arrays.equals(room, Arrays.copyOf(TEXT, room.length)));
        show("by stream", () -> digest(new InflaterInputStream(new ByteArrayInputStream(bytes))));
        show("cut short", () -> digest(new InflaterInputStream(new ByteArrayInputStream(bytes, 0, 500))));
        bytes[bytes.length - 10]++;
        for (byte[] bad : new byte[][] {bytes, {1, 2, 3}, {0x78, 1, 7}, {0x78, 1, 0, 1, 0, 1, 0}}) {
            inflater.reset();
            inflater.setInput(bad);
            show("bad data", () -> inflater.inflate(room));
            show("bad data again", () -> inflater.inflate(room) + " " + inflater.getBytesWritten());
        }
        inflater.end();
        show("bad level", () -> new Deflater(12));

        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(TEXT);
        }
        show("gzip", () -> digest(new GZIPInputStream(new ByteArrayInputStream(gzip.toByteArray()))));
    }

    static void dictionaries() throws Exception {
        Deflater deflater = new Deflater();
        deflater.setDictionary(TEXT, 0, 1000);
        deflater.setInput(TEXT, 500, 20);
        deflater.finish();
        byte[] packed = new byte[100], text = new byte[20];
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        show("dictionary too late", () -> { deflater.setDictionary(TEXT); return null; });
        show("needs one", () -> inflater.inflate(text) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        show("wrong dictionary", () -> { inflater.setDictionary(TEXT); return null; });
        inflater.setDictionary(TEXT, 0, 1000);
        show("with it", () -> inflater.inflate(text) + " " + new String(text));
    }

    static void archives(Path path) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(path), manifest)) {
            out.setComment("about the jar");
            for (String name : new String[] {"folder/", "folder/text", "stored", "\u00e9"}) {
                ZipEntry entry = new ZipEntry(name);
                entry.setTime(1_000_000_000_000L);
                if (name.equals("stored")) {
                    entry.setMethod(ZipEntry.STORED);
                    entry.setSize(0);
                    entry.setCrc(0);
                    entry.setComment("about the entry");
                    entry.setExtra(new byte[] {1, 2, 1, 0, 3});
                }
                out.putNextEntry(entry);
                if (name.endsWith("text")) out.write(TEXT);
            }
        }
        JarFile jar = new JarFile(path.toFile());
        show("jar", () -> jar.size() + " " + jar.getComment() + " " + jar.getManifest().getMainAttributes().keySet());
        for (ZipEntry entry : Collections.list(jar.entries())) {
            show(entry.getName().replace('\u00e9', 'e'), () -> Arrays.asList(entry.getMethod(), entry.getSize(),
                    entry.getCrc(), entry.getComment(), Arrays.toString(entry.getExtra()),
                    digest(jar.getInputStream(entry))));
        }
        show("look-ups", () -> jar.getEntry("folder") + " " + jar.getEntry("stored/"));
        show("time", () -> jar.getEntry("stored").getTime());
        InputStream unread = jar.getInputStream(jar.getEntry("folder/text"));
        jar.close();
        show("closed", () -> jar.getEntry("stored"));
        show("closed stream", unread::read);

        try (FileSystem zip = FileSystems.newFileSystem(path, (ClassLoader) null)) {
            show("file system", () -> digest(Files.newInputStream(zip.getPath("folder/text"))));
        }
        Path brief = Files.copy(path, root.resolve("brief.jar"));
        try (ZipFile zip = new ZipFile(brief.toFile(), ZipFile.OPEN_READ | ZipFile.OPEN_DELETE)) {
            show("deleted", () -> Files.exists(brief) + " " + digest(zip.getInputStream(zip.getEntry("folder/text"))));
        }
    }

    static void damage(Path path) throws Exception {
        byte[] good = Files.readAllBytes(path);
        String text = new String(good, "ISO-8859-1");
        int end = text.lastIndexOf("PK\5\6"), entry = text.lastIndexOf("PK\1\2");
        show("missing", () -> new ZipFile(root.resolve("missing").toFile()));
        show("folder", () -> new ZipFile(root.toFile()));
        open("empty", new byte[0]);
        open("text", TEXT);
        open("no entries", Arrays.copyOf("PK\5\6".getBytes(), 22));
        open("padded", Arrays.copyOf(good, good.length + 10));
        open("prefixed", ("#!/bin/sh\n" + text).getBytes("ISO-8859-1"));
        int[] places = {0, entry, entry + 8, entry + 10, entry + 29, end + 10, end + 15, end + 19};
        for (int i = 0; i < places.length; i++) {
            byte[] bad = good.clone();
            bad[places[i]] ^= 1;
            open("damage " + i, bad);
        }
    }

    static void open(String name, byte[] bytes) {
        show(name, () -> {
            try (ZipFile zip = new ZipFile(Files.write(root.resolve(name), bytes).toFile())) {
                return zip.size() == 0 ? "none" : digest(zip.getInputStream(zip.entries().nextElement()));
            }
        });
    }

    static String digest(InputStream in) throws IOException {
        CheckedInputStream checked = new CheckedInputStream(in, new CRC32());
        return checked.skip(Long.MAX_VALUE) + "/" + checked.getChecksum().getValue();
    }
}
