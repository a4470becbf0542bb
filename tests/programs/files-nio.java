import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.*;
import static java.nio.file.StandardOpenOption.*;

import java.nio.ByteBuffer;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;
import java.util.stream.*;

/** java.nio.file on the default file system. */
class Main extends Outcomes {
    static Path root;

    public static void main(String[] args) throws Exception {
        root = asRoot(Files.createTempDirectory("files-nio").toRealPath());
        try {
            Path file = root.resolve("file");
            contents(file);
            attributes(file);
            links(file);
            copies(file);
            folders();
        } finally {
            Files.walk(root).sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        }
    }

    static void contents(Path file) throws Exception {
        show("missing", () -> Files.readAllBytes(file));
        show("missing facts", () -> Arrays.asList(Files.exists(file), Files.notExists(file), Files.isReadable(file),
                Files.isDirectory(file), Files.isRegularFile(file), Files.deleteIfExists(file)));
        show("missing size", () -> Files.size(file));
        show("write", () -> Files.write(file, Arrays.asList("one", "two")));
        show("append", () -> Files.readAllLines(Files.write(file, "three".getBytes(), APPEND)));
        show("create again", () -> Files.createFile(file));
        show("under a file", () -> Files.createDirectory(file.resolve("x")));
        show("read a folder", () -> Files.readAllBytes(root));
        show("write a folder", () -> Files.newOutputStream(root));
        show("stream", () -> Files.newInputStream(file).available() + " " + Files.newInputStream(file).skip(100));
        Files.newByteChannel(root.resolve("brief"), CREATE, WRITE, DELETE_ON_CLOSE).close();
        show("deleted on close", () -> Files.exists(root.resolve("brief")));
        show("working folder", () -> Files.isSameFile(Paths.get(""), Paths.get(System.getProperty("user.dir"))));
    }

    static void attributes(Path file) throws Exception {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-----"));
        BasicFileAttributeView view = Files.getFileAttributeView(file, BasicFileAttributeView.class);
        view.setTimes(time("2001-02-03T04:05:06.123456789Z"), time("2002-03-04T05:06:07Z"), null);
        show("unix", () -> new TreeMap<>(Files.readAttributes(file, "unix:mode,nlink,rdev,size,lastAccessTime")));
        show("modified", () -> Files.getLastModifiedTime(file));
        Files.setLastModifiedTime(file, FileTime.fromMillis(-1500));
        show("before 1970", () -> Files.getLastModifiedTime(file));
        show("access", () -> Arrays.asList(Files.isReadable(file), Files.isWritable(file), Files.isExecutable(file)));
        show("device", () -> Files.readAttributes(Paths.get("/dev/null"), "unix:rdev"));
        UserPrincipalLookupService users = root.getFileSystem().getUserPrincipalLookupService();
        PosixFileAttributes posix = Files.readAttributes(file, PosixFileAttributes.class);
        show("owner", () -> users.lookupPrincipalByName(posix.owner().getName()).equals(posix.owner()));
        show("group", () -> users.lookupPrincipalByGroupName(posix.group().getName()).equals(posix.group()));
        show("no such user", () -> users.lookupPrincipalByName("no-such-user"));
        show("same owner", () -> Files.getOwner(Files.setOwner(file, posix.owner())).equals(posix.owner()));
        show("store", () -> Files.getFileStore(file).type() + " " + (Files.getFileStore(file).getTotalSpace() > 0));
        show("mounts", () -> root.getFileSystem().getFileStores().iterator().next());

        UserDefinedFileAttributeView extended = Files.getFileAttributeView(file, UserDefinedFileAttributeView.class);
        show("set extended", () -> extended.write("colour", ByteBuffer.wrap("green".getBytes())));
        show("list extended", () -> extended.list() + " " + extended.size("colour"));
        show("get extended", () -> new String((byte[]) Files.getAttribute(file, "user:colour")));
        show("no room", () -> extended.read("colour", ByteBuffer.allocate(2)));
        show("delete extended", () -> { extended.delete("colour"); return extended.size("colour"); });
    }

    static void links(Path file) throws Exception {
        Path link = root.resolve("link"), hard = root.resolve("hard"), loop = root.resolve("loop");
        show("symbolic", () -> Files.readSymbolicLink(Files.createSymbolicLink(link, file.getFileName())));
        show("real path", () -> link.toRealPath() + " " + link.toRealPath(NOFOLLOW_LINKS));
        show("kinds", () -> Files.isSymbolicLink(link) + " " + Files.isRegularFile(link, NOFOLLOW_LINKS));
        show("not a link", () -> Files.readSymbolicLink(file));
        show("not followed", () -> Files.newInputStream(link, NOFOLLOW_LINKS));
        show("time of a link", () -> {
            Files.setAttribute(link, "lastModifiedTime", time("2003-04-05T06:07:08Z"), NOFOLLOW_LINKS);
            return Files.getLastModifiedTime(link, NOFOLLOW_LINKS);
        });
        Files.createLink(hard, file);
        show("hard", () -> Files.isSameFile(hard, file) + " " + Files.getAttribute(file, "unix:nlink"));
        show("loop", () -> Files.size(Files.createSymbolicLink(loop, loop)));
    }

    static void copies(Path file) throws Exception {
        Path copy = root.resolve("copy"), large = root.resolve("large");
        Files.setLastModifiedTime(file, time("2004-05-06T07:08:09Z"));
        show("copy", () -> Files.readAllLines(Files.copy(file, copy, COPY_ATTRIBUTES)));
        show("copied attributes", () -> new TreeMap<>(Files.readAttributes(copy, "unix:mode,lastModifiedTime")));
        show("copy again", () -> Files.copy(file, copy));
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);
        Files.write(large, bytes);
        show("large", () -> Arrays.equals(bytes, Files.readAllBytes(Files.copy(large, copy, REPLACE_EXISTING))));
        Path twin = Files.copy(root.resolve("link"), root.resolve("twin"), NOFOLLOW_LINKS);
        show("copy a link", () -> Files.isSymbolicLink(twin));
        show("move", () -> Files.move(copy, root.resolve("moved"), ATOMIC_MOVE) + " " + Files.exists(copy));
        show("move the missing", () -> Files.move(copy, large));
    }

    static void folders() throws Exception {
        Path folder = Files.createDirectories(root.resolve("a/b/c")).getParent();
        Files.createFile(folder.resolve("d"));
        show("walk", () -> Files.walk(root).map(root::relativize).sorted().collect(Collectors.toList()));
        show("list a file", () -> Files.list(folder.resolve("d")));
        show("list the missing", () -> Files.list(folder.resolve("e")));
        show("delete a full folder", () -> Files.deleteIfExists(folder));
        try (SecureDirectoryStream<Path> stream = (SecureDirectoryStream<Path>) Files.newDirectoryStream(folder);
                SecureDirectoryStream<Path> inner = stream.newDirectoryStream(Paths.get("c"))) {
            Path name = Paths.get("e");
            stream.move(Paths.get("d"), inner, name);
            inner.newByteChannel(name, EnumSet.of(WRITE)).write(ByteBuffer.allocate(3));
            BasicFileAttributeView view = inner.getFileAttributeView(name, BasicFileAttributeView.class);
            show("relative", () -> view.readAttributes().size());
            show("listed late", () -> inner.iterator().next());
            show("delete a file as a folder", () -> { inner.deleteDirectory(name); return null; });
            inner.deleteFile(name);
            stream.deleteDirectory(Paths.get("c"));
        }
        show("emptied", () -> Files.list(folder).count());
    }

    static FileTime time(String text) {
        return FileTime.from(Instant.parse(text));
    }
}
