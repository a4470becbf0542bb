// release 21
import com.sun.net.httpserver.HttpServer;
import java.net.*;
import java.net.http.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import jdk.net.ExtendedSocketOptions;

/** Unix domain sockets, virtual threads that wait on sockets, and HTTP. */
class Main {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        unixDomain();
        virtualThreads();
        http();
    }

    static void unixDomain() throws Exception {
        Path folder = Files.createTempDirectory("unix");
        var address = UnixDomainSocketAddress.of(folder.resolve("socket"));
        Outcomes.show("no socket", () -> SocketChannel.open(address));
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                var client = SocketChannel.open(address);
                var peer = server.accept()) {
            Outcomes.show("named", () -> server.getLocalAddress().equals(address) + " " + peer.getRemoteAddress());
            Outcomes.show("peer", () -> peer.getOption(ExtendedSocketOptions.SO_PEERCRED));
            Outcomes.showBlocked("read", () -> peer.read(ByteBuffer.allocate(9)), thread -> client.write(ByteBuffer.allocate(3)));
            Outcomes.show("taken", () -> ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
        }
        Files.delete(address.getPath());
        Files.delete(folder);
    }

    /** There are more than carriers, and all wait at once. */
    static void virtualThreads() throws Exception {
        try (var server = new ServerSocket(0, 99, HERE); var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> answers = new ArrayList<>();
            List<Socket> peers = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                answers.add(threads.submit(() -> new Socket(HERE, server.getLocalPort()).getInputStream().read()));
                peers.add(server.accept());
            }
            Outcomes.show("idle", () -> peers.getFirst().setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77)
                    .getOption(ExtendedSocketOptions.TCP_KEEPIDLE));
            for (int i = 39; i >= 0; i--) peers.get(i).getOutputStream().write(i);
            for (var answer : answers) System.out.print(answer.get() + " ");
        }
    }

    static void http() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(HERE, 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getRequestBody().transferTo(exchange.getResponseBody());
            }
        });
        server.start();
        URI uri = new URI("http", null, HERE.getHostAddress(), server.getAddress().getPort(), "/", null, null);
        try (var client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
            var request = HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.ofString("echo")).build();
            Outcomes.show("http", () -> client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
        server.stop(0);
    }
}
