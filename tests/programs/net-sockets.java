import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.Future;

/** java.net: stream and datagram sockets on loopback, names and interfaces. */
class Main {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    public static void main(String[] args) throws Exception {
        names();
        try (ServerSocket server = new ServerSocket(0, 5, HERE)) {
            talk(server);
            options(server);
            failures(server);
            muchData(server);
        }
        datagrams();
    }

    static void names() throws Exception {
        Outcomes.show("localhost", () -> Arrays.toString(InetAddress.getAllByName("localhost")));
        Outcomes.show("its name", () -> InetAddress.getByAddress(new byte[] {127, 0, 0, 1}).getCanonicalHostName());
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HERE);
        Outcomes.show("interface", () -> loopback + " " + loopback.getIndex() + " " + loopback.getMTU());
        Outcomes.show("flags", () -> loopback.isUp() + " " + loopback.isLoopback() + " " + loopback.isPointToPoint());
        Outcomes.show("addresses", loopback::getInterfaceAddresses);
        Outcomes.show("hardware", loopback::getHardwareAddress);
        Outcomes.show("by name", () -> NetworkInterface.getByName(loopback.getName()).equals(loopback));
        Outcomes.show("by index", () -> NetworkInterface.getByIndex(loopback.getIndex()));
        Outcomes.show("no such", () -> NetworkInterface.getByName("absent0"));
        Outcomes.show("listed", () -> Collections.list(NetworkInterface.getNetworkInterfaces()).contains(loopback));
    }

    static void talk(ServerSocket server) throws Exception {
        try (Socket client = new Socket(HERE, server.getLocalPort()); Socket peer = server.accept()) {
            Outcomes.show("ends agree", () -> peer.getRemoteSocketAddress().equals(client.getLocalSocketAddress()));
            Outcomes.show("addresses", () -> client.getLocalAddress() + " " + peer.getInetAddress());
            InputStream in = peer.getInputStream();
            Outcomes.showBlocked("read", in::read, thread -> client.getOutputStream().write("abc".getBytes()));
            Outcomes.show("available", in::available);
            Outcomes.show("skip", () -> in.skip(2));
            peer.setSoTimeout(20);
            Outcomes.show("timed read", in::read);
            peer.setSoTimeout(0);
            peer.setOOBInline(true);
            client.sendUrgentData(7);
            Outcomes.show("urgent", in::read);
            client.shutdownOutput();
            Outcomes.show("end", in::read);
            Outcomes.attempt("write after shutdown", () -> client.getOutputStream().write(1));
            Outcomes.showBlocked("closed in read", client.getInputStream()::read, thread -> client.close());
        }
    }

    static void options(ServerSocket server) throws Exception {
        try (Socket socket = new Socket(HERE, server.getLocalPort()); Socket peer = server.accept()) {
            for (boolean changed : new boolean[] {false, true}) {
                Outcomes.show("options", () -> Arrays.asList(socket.getTcpNoDelay(), socket.getKeepAlive(),
                        socket.getSoLinger(), socket.getReuseAddress(), socket.getTrafficClass()));
                socket.setTcpNoDelay(true);
                socket.setKeepAlive(true);
                socket.setSoLinger(true, 3);
                socket.setReuseAddress(true);
                socket.setTrafficClass(0x10);
            }
            socket.setSendBufferSize(20000);
            socket.setReceiveBufferSize(30000);
            Outcomes.show("buffers", () -> socket.getSendBufferSize() + " " + socket.getReceiveBufferSize());
            Outcomes.show("server reuses", server::getReuseAddress);
        }
    }

    static void failures(ServerSocket server) throws Exception {
        Outcomes.show("port taken", () -> new ServerSocket(server.getLocalPort(), 5, HERE));
        try (Socket silent = new Socket()) {
            silent.bind(new InetSocketAddress(HERE, 0));
            Outcomes.show("refused", () -> new Socket(HERE, silent.getLocalPort()));
            Outcomes.attempt("refused in time", () -> new Socket().connect(silent.getLocalSocketAddress(), 5000));
        }
        try (Socket client = new Socket(HERE, server.getLocalPort()); Socket peer = server.accept()) {
            peer.setSoLinger(true, 0);
            Outcomes.showBlocked("reset", client.getInputStream()::read, thread -> peer.close());
            Outcomes.attempt("write after reset", () -> client.getOutputStream().write(1));
        }
        ServerSocket other = new ServerSocket(0, 5, HERE);
        other.setSoTimeout(20);
        Outcomes.show("timed accept", other::accept);
        other.setSoTimeout(0);
        Outcomes.showBlocked("closed in accept", other::accept, thread -> other.close());
    }

    /** More than the system buffers, so the writer must wait for the reader. */
    static void muchData(ServerSocket server) throws Exception {
        byte[] sent = new byte[12 << 20], received = new byte[sent.length];
        for (int i = 0; i < sent.length; i += 997) sent[i] = (byte) i;
        Future<?> writer = Outcomes.inBackground(() -> {
            try (Socket peer = server.accept()) {
                peer.getOutputStream().write(sent);
                return null;
            }
        });
        try (Socket client = new Socket(HERE, server.getLocalPort())) {
            new DataInputStream(client.getInputStream()).readFully(received);
        }
        writer.get();
        Outcomes.show("all came", () -> java.nio.ByteBuffer.wrap(sent).getLong(997 * 9000)
                == java.nio.ByteBuffer.wrap(received).getLong(997 * 9000));
    }

    static void datagrams() throws Exception {
        DatagramSocket one = new DatagramSocket(0, HERE), two = new DatagramSocket(0, HERE);
        DatagramPacket packet = new DatagramPacket(new byte[8], 2, 5);
        Outcomes.showBlocked("datagram", () -> {
            two.receive(packet);
            return new String(packet.getData(), 2, packet.getLength()) + " from " + packet.getAddress();
        }, thread -> one.send(new DatagramPacket("too long".getBytes(), 8, two.getLocalSocketAddress())));
        Outcomes.show("sender", () -> packet.getPort() == one.getLocalPort());
        two.setSoTimeout(20);
        Outcomes.attempt("timed receive", () -> two.receive(packet));
        one.setSendBufferSize(20000);
        Outcomes.show("options", () -> one.getBroadcast() + " " + one.getSendBufferSize() + " " + one.getLocalAddress());
        one.connect(two.getLocalSocketAddress());
        one.send(new DatagramPacket("hi".getBytes(), 2));
        Outcomes.attempt("from connected", () -> two.receive(packet));
        int port = one.getLocalPort();
        one.disconnect();
        Outcomes.show("keeps its port", () -> one.getLocalPort() == port);
        Outcomes.showBlocked("closed in receive", () -> { one.receive(packet); return null; }, thread -> one.close());
    }
}
