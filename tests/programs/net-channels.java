import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.Future;

/** java.nio.channels: sockets on loopback, selectors, pipes, asynchronous channels and watches. */
class Main {
    static final SocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] args) throws Exception {
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(ANY_PORT)) {
            blocking(server);
            selecting(server);
        }
        pipes();
        datagrams();
        asynchronous();
        watching();
        Outcomes.show("inherited", System::inheritedChannel);
        Outcomes.show("swapped in bulk", () -> ByteBuffer.allocateDirect(99).asIntBuffer().put(new int[] {0, 7, 0, 0, 0, 0, 0, 0}).get(1));
    }

    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    static String read(ReadableByteChannel channel) throws Exception {
        ByteBuffer buffer = ByteBuffer.allocate(100);
        return channel.read(buffer) + " " + new String(buffer.array(), 0, buffer.position());
    }

    static void blocking(ServerSocketChannel server) throws Exception {
        SocketChannel client = SocketChannel.open(server.getLocalAddress()), peer = server.accept();
        ByteBuffer[] parts = {bytes("gath"), bytes("ered")};
        Outcomes.showBlocked("read", () -> read(peer), thread -> client.write(parts));
        peer.write(bytes("scattered"));
        Outcomes.show("scattered", () -> client.read(new ByteBuffer[] {ByteBuffer.allocate(3), ByteBuffer.allocate(9)}));
        client.setOption(StandardSocketOptions.SO_LINGER, 4).setOption(StandardSocketOptions.SO_RCVBUF, 9000);
        Outcomes.show("linger", () -> client.getOption(StandardSocketOptions.SO_LINGER));
        Outcomes.show("buffer", () -> client.getOption(StandardSocketOptions.SO_RCVBUF));
        Outcomes.show("options", () -> new TreeSet<>(Arrays.asList(client.supportedOptions().toString().split("\\W+"))));
        Path file = Files.write(Files.createTempFile("net", null), "from a file".getBytes());
        try (FileChannel source = FileChannel.open(file, StandardOpenOption.DELETE_ON_CLOSE)) {
            Outcomes.show("transfer", () -> source.transferTo(5, 100, client) + " " + read(peer));
        }
        peer.socket().setSoTimeout(20);
        Outcomes.show("timed read", () -> peer.socket().getInputStream().read());
        Outcomes.showBlocked("interrupted", () -> read(peer), Thread::interrupt);
        Outcomes.show("other end", () -> read(client));

        SocketChannel writer = SocketChannel.open(server.getLocalAddress());
        try (SocketChannel deaf = server.accept()) {
            Outcomes.showBlocked("closed in read", () -> read(writer), thread -> writer.close());
        }
        ServerSocketChannel other = ServerSocketChannel.open().bind(ANY_PORT);
        Outcomes.showBlocked("closed in accept", other::accept, thread -> other.close());
        try (SocketChannel silent = SocketChannel.open().bind(ANY_PORT)) {
            Outcomes.show("refused", () -> SocketChannel.open(silent.getLocalAddress()));
        }
    }

    static void selecting(ServerSocketChannel server) throws Exception {
        Selector selector = Selector.open();
        Outcomes.show("nothing", () -> selector.selectNow() + " " + selector.select(20));
        Outcomes.showBlocked("woken", selector::select, thread -> selector.wakeup());
        Outcomes.showBlocked("interrupted", selector::select, Thread::interrupt);
        SelectionKey accepting = server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        Outcomes.show("nobody to accept", server::accept);
        SocketChannel client = SocketChannel.open();
        client.configureBlocking(false);
        Outcomes.showBlocked("acceptable", selector::select, thread -> client.connect(server.getLocalAddress()));
        accepting.cancel();
        selector.selectedKeys().clear();
        SocketChannel peer = server.accept();
        while (!client.finishConnect()) Thread.sleep(1);
        Outcomes.show("nothing to read", () -> read(client));

        SelectionKey key = client.register(selector, SelectionKey.OP_READ);
        Outcomes.showBlocked("readable", () -> selector.select() + " " + key.readyOps(), thread -> peer.write(bytes("x")));
        Outcomes.show("read", () -> read(client));
        long written = 0;
        ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);
        for (int count; (count = client.write(block.duplicate())) > 0; ) written += count;
        client.shutdownOutput();
        for (int count; (count = peer.read(block.duplicate())) > 0; ) written -= count;
        System.out.println("lost: " + written);
        key.cancel();
        Outcomes.showBlocked("closed", selector::select, thread -> selector.close());
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        Outcomes.showBlocked("pipe", () -> read(pipe.source()), thread -> pipe.sink().write(bytes("through")));
        Outcomes.showBlocked("its end", () -> read(pipe.source()), thread -> pipe.sink().close());
        Pipe broken = Pipe.open();
        broken.source().close();
        Outcomes.show("broken", () -> broken.sink().write(bytes("x")));
    }

    static void datagrams() throws Exception {
        DatagramChannel one = DatagramChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT);
        DatagramChannel two = DatagramChannel.open().bind(ANY_PORT);
        ByteBuffer buffer = ByteBuffer.allocate(4);
        Outcomes.showBlocked("sender", () -> two.receive(buffer).equals(one.getLocalAddress()),
                thread -> one.send(bytes("too long"), two.getLocalAddress()));
        System.out.println(new String(buffer.array()));
        two.connect(one.getLocalAddress()).write(bytes("back"));
        Outcomes.show("sender", () -> one.receive(ByteBuffer.allocate(9)).equals(two.getLocalAddress()));
        one.send(bytes("again"), two.getLocalAddress());
        Outcomes.show("read", () -> read(two));
        two.disconnect().configureBlocking(false);
        Outcomes.show("none", () -> two.receive(ByteBuffer.allocate(9)));
        Outcomes.show("hops", () -> one.getOption(StandardSocketOptions.IP_MULTICAST_TTL));
        Outcomes.showBlocked("closed in receive", () -> one.receive(ByteBuffer.allocate(9)), thread -> one.close());
    }

    static void asynchronous() throws Exception {
        try (AsynchronousServerSocketChannel server = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
                AsynchronousSocketChannel client = AsynchronousSocketChannel.open()) {
            Future<AsynchronousSocketChannel> peer = server.accept();
            client.connect(server.getLocalAddress()).get();
            Future<Integer> count = peer.get().read(ByteBuffer.allocate(9));
            Outcomes.show("asynchronous", () -> count.isDone() + " " + client.write(bytes("late")).get() + " " + count.get());
        }
    }

    static void watching() throws Exception {
        Path folder = Files.createTempDirectory("watched"), file = folder.resolve("new");
        try (WatchService watcher = folder.getFileSystem().newWatchService()) {
            folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            Outcomes.showBlocked("watched", () -> watcher.take().pollEvents().get(0).context(), thread -> Files.createFile(file));
        }
        Files.delete(file);
        Files.delete(folder);
    }
}
