package dev.troupe.cluster.net;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Eventually.seed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.cluster.testing.Logs;
import dev.troupe.fixtures.TcpProxy;
import io.netty.buffer.ByteBuf;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransportTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private record Padded(int number, ByteBuffer tail) implements Link.Outgoing {
        @Override
        public void writeTo(ByteBuf out) {
            out.writeInt(number).writeInt(tail.remaining());
        }
    }

    /** A transport whose packets are a number and some padding. */
    private static final class End implements Transport.Directory, Link.Receiver, AutoCloseable {
        final Identity identity = new Identity();
        final Queue<Integer> received = new ConcurrentLinkedQueue<>();
        final AtomicInteger connections = new AtomicInteger();
        final long id;
        final Transport transport;
        volatile Link link;

        End(long id, SocketAddress listen) throws IOException {
            this.id = id;
            transport = new SocketTransport("test", listen, identity, this, made -> {
                link = made;
                return this;
            });
        }

        void meet(End other, SocketAddress at) throws Exception {
            transport.update(id, List.of(new Peer(other.id, at, ByteBuffer.wrap(other.identity.certificate()))));
        }

        void meet(End other) throws Exception {
            meet(other, other.transport.address());
        }

        void send(int number, int padding) {
            link.send(new Padded(number, ByteBuffer.allocate(padding)));
        }

        @Override
        public void receive(ByteBuffer packets) {
            while (packets.hasRemaining()) {
                received.add(packets.getInt());
                int padding = packets.getInt();
                packets.position(packets.position() + padding);
            }
        }

        @Override
        public void connected() {
            connections.incrementAndGet();
        }

        @Override
        public void beforeWrite() {}

        @Override
        public void drained() {}

        @Override
        public void broken(Throwable cause) {}

        @Override
        public void closed() {}

        @Override
        public void refresh() {}

        @Override
        public void refreshAndWait() {}

        @Override
        public void close() {
            transport.close();
        }
    }

    private static void assertServes(End older, End younger) throws Exception {
        older.meet(younger);
        younger.meet(older);
        younger.send(1, 0);
        older.send(2, Frames.MAX_PACKET_BYTES - 8);
        eventually().until(() -> older.received.contains(1) && younger.received.contains(2));
    }

    @Test
    void packetsArriveOnceAndInOrderAcrossCutConnections() throws Exception {
        var random = new Random(seed());
        try (var older = new End(1, ANY_PORT);
                var younger = new End(2, ANY_PORT);
                var proxy = TcpProxy.to((InetSocketAddress) older.transport.address())) {
            older.meet(younger);
            younger.meet(older, proxy.address());
            int sent = 0;
            for (int round = 1; round <= 4; round++) {
                int connections = round;
                eventually().until(() -> younger.connections.get() >= connections);
                int cutAt = random.nextInt(5_000);
                for (int i = 0; i < 5_000; i++, sent++) {
                    older.send(sent, random.nextInt(600));
                    younger.send(sent, random.nextInt(i % 100 == 0 ? 100_000 : 600));
                    if (i == cutAt) {
                        proxy.cut();
                    }
                }
            }
            eventually().until(() -> older.link.queuedBytes() + younger.link.queuedBytes() == 0);
            var expected = IntStream.range(0, sent).boxed().toList();
            assertThat(List.copyOf(older.received)).isEqualTo(expected);
            assertThat(List.copyOf(younger.received)).isEqualTo(expected);
        }
    }

    @Test
    void unixSocketReplacesAStaleFileAndRemovesItsOwn(@TempDir Path directory) throws Exception {
        var address = UnixDomainSocketAddress.of(directory.resolve("a"));
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address).close();
        try (var older = new End(1, address);
                var younger = new End(2, UnixDomainSocketAddress.of(directory.resolve("b")))) {
            assertThatThrownBy(() -> new End(3, address)).hasMessageContaining("Cannot listen on unix:");
            assertServes(older, younger);
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void unixSocketLeavesAnOrdinaryFileAlone(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("notes"), "keep");
        assertThatThrownBy(() -> new End(1, UnixDomainSocketAddress.of(file))).hasMessageContaining("Cannot listen");
        assertThat(file).hasContent("keep");
    }

    @Test
    void c4UnlistedCertificateIsRefusedInBothDirections() throws Exception {
        try (var logs = new Logs();
                var member = new End(2, ANY_PORT);
                var stranger = new End(3, ANY_PORT);
                var elder = new End(1, ANY_PORT)) {
            stranger.meet(member);
            stranger.send(7, 0);
            logs.awaitLine("its certificate is not in the node table");
            stranger.transport.update(3, List.of());

            member.meet(elder, stranger.transport.address());
            member.send(7, 0);
            logs.awaitLine("Refused a connection with node 1");
            assertThat(stranger.received).isEmpty();
            assertThat(member.received).isEmpty();
            assertServes(elder, member);
        }
    }

    @Test
    void plainTextIsRefusedAndTheNodeKeepsServing() throws Exception {
        try (var logs = new Logs();
                var older = new End(1, ANY_PORT);
                var younger = new End(2, ANY_PORT);
                var socket = new Socket()) {
            socket.connect(older.transport.address());
            socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            logs.awaitLine("it does not speak TLS");
            assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(64);
            assertServes(older, younger);
        }
    }

    @Test
    void badGreetingsAndFramesFromAListedPeerAreRefusedByName() throws Exception {
        try (var logs = new Logs();
                var older = new End(1, ANY_PORT);
                var younger = new End(2, ANY_PORT)) {
            older.meet(younger);
            int magic = 0x54525045;
            assertRefused(logs, older, younger, "exceeds " + Frames.MAX_FRAME_BYTES, Integer.MAX_VALUE - 8);
            assertRefused(logs, older, younger, "does not speak Troupe's protocol", 8, 1, 2);
            assertRefused(logs, older, younger, "protocol version 9", 8, magic, 9);
            assertRefused(logs, older, younger, "node 5 greeted node 1", 24, magic, Frames.VERSION, 0, 5, 0, 1);
            assertRefused(
                    logs,
                    older,
                    younger,
                    "frame 3 after frame 0",
                    24,
                    magic,
                    Frames.VERSION,
                    0,
                    2,
                    0,
                    1,
                    16,
                    0,
                    3,
                    0,
                    0);
            assertRefused(
                    logs,
                    older,
                    younger,
                    "which was never sent",
                    24,
                    magic,
                    Frames.VERSION,
                    0,
                    2,
                    0,
                    1,
                    16,
                    0,
                    0,
                    0,
                    9);
            assertServes(older, younger);
        }
    }

    private static void assertRefused(Logs logs, End server, End as, String cause, int... words) throws Exception {
        var sockets = ((JdkSslContext) as.identity.client(_ -> true)).context().getSocketFactory();
        try (var socket = sockets.createSocket()) {
            socket.connect(server.transport.address());
            var bytes = ByteBuffer.allocate(4 * words.length);
            bytes.asIntBuffer().put(words);
            socket.getOutputStream().write(bytes.array());
            logs.awaitLine(cause);
        }
    }
}
