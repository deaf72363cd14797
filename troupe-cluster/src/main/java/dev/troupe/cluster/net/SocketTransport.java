package dev.troupe.cluster.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.cert.Certificate;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Links over TCP or Unix sockets, with mutual TLS (C4). */
final class SocketTransport implements Transport {
    static final long SILENCE_MILLIS = 5_000;

    private static final Logger log = LoggerFactory.getLogger(Transport.class);
    private static final long PING_MILLIS = 1_000;

    private static final int MAX_HANDSHAKES = 256;
    private static final int MAX_COMPLAINTS_A_SECOND = 20;
    private static final WriteBufferWaterMark SOCKET_BUFFER = new WriteBufferWaterMark(256 << 10, 512 << 10);

    private final Directory directory;
    private final Identity identity;
    private final SslContext serverTls;
    private final SslContext clientTls;
    private final EventLoopGroup threads;
    private final Channel listener;
    private final Links links;
    private final AtomicInteger handshakes = new AtomicInteger();

    private final Object complaintLock = new Object();
    private long complaintSecond; // guarded by complaintLock
    private int complaints; // guarded by complaintLock

    SocketTransport(
            String name,
            SocketAddress listen,
            Identity identity,
            Directory directory,
            Function<Link, Link.Receiver> receivers)
            throws IOException {
        this.directory = directory;
        this.identity = identity;
        this.links = new Links(
                receivers,
                link -> Thread.ofVirtual()
                        .name("troupe-dial-" + link.peer().id())
                        .start(() -> keepConnected(link)));
        this.serverTls = identity.server(this::trusts);
        this.clientTls = identity.client(this::isListed);
        SocketAddress address = Addresses.resolve(listen);
        if (address instanceof UnixDomainSocketAddress unix) {
            removeIfStale(unix);
        }
        this.threads = new MultiThreadIoEventLoopGroup(
                Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 8),
                new DefaultThreadFactory("troupe-" + name + "-net", true),
                NioIoHandler.newFactory(SelectorProvider.provider(), NetworkSpinner::new));
        var bound = new ServerBootstrap()
                .group(threads)
                .channel(
                        address instanceof UnixDomainSocketAddress
                                ? NioServerDomainSocketChannel.class
                                : NioServerSocketChannel.class)
                .childHandler(pipeline(null))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            stopThreads();
            throw new IOException("Cannot listen on " + Addresses.format(listen) + ": " + bound.cause(), bound.cause());
        }
        this.listener = bound.channel();
    }

    /** Deletes a socket file that a killed process left behind. Any other file stays, and fails the bind. */
    private static void removeIfStale(UnixDomainSocketAddress unix) throws IOException {
        var path = unix.getPath();
        if (Files.exists(path)
                && Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                        .isOther()) {
            try {
                SocketChannel.open(unix).close();
            } catch (ConnectException nobodyListens) {
                Files.delete(path);
            }
        }
    }

    @Override
    public SocketAddress address() {
        return listener.localAddress();
    }

    @Override
    public byte[] certificate() {
        return identity.certificate();
    }

    @Override
    public void update(long incarnation, Collection<Peer> peers) {
        links.update(incarnation, peers);
    }

    private void keepConnected(Link link) {
        long pause = Links.FIRST_REDIAL_MILLIS;
        for (int failures = 0; !link.isClosed(); pause = Math.min(2 * pause, Links.LAST_REDIAL_MILLIS)) {
            long began = System.nanoTime();
            failures = connectUntilClosed(link, failures % 50 == 3)
                    ? 0
                    : failures + 1; // a node that has just left is not worth a line
            if (failures == 0 && System.nanoTime() - began > TimeUnit.MILLISECONDS.toNanos(Links.LAST_REDIAL_MILLIS)) {
                pause = Links.FIRST_REDIAL_MILLIS;
            }
            directory.refresh();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
        }
    }

    /** Returns false if no connection was made. It never throws, or the link would not be dialled again (G11). */
    private boolean connectUntilClosed(Link link, boolean logFailure) {
        try {
            SocketAddress address = link.peer().address();
            var connected = new Bootstrap()
                    .group(threads)
                    .channel(
                            address instanceof UnixDomainSocketAddress
                                    ? NioDomainSocketChannel.class
                                    : NioSocketChannel.class)
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) SILENCE_MILLIS)
                    .handler(pipeline(link))
                    .connect(Addresses.resolve(address))
                    .await();
            link.dialled(connected.cause() instanceof ConnectException failure
                    && !(failure instanceof ConnectTimeoutException));
            connected.sync().channel().closeFuture().await();
            return true;
        } catch (Throwable e) { // sync() throws the connect's checked failure undeclared
            if (logFailure && !link.isClosed()) {
                complainOfDial(link, e);
            }
            return false;
        }
    }

    private void complainOfDial(Link link, Throwable cause) {
        try {
            complain("Cannot connect to {}: {}", link.peer(), cause.toString());
        } catch (Throwable unloggable) {
            // Dialling goes on, and the line comes again after fifty more failures.
        }
    }

    private ChannelInitializer<Channel> pipeline(@Nullable Link dialled) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                // Checking a stranger's certificate may read the node table, so handshakes run off the network threads.
                SslHandler tls = (dialled == null ? serverTls : clientTls)
                        .newHandler(channel.alloc(), Thread::startVirtualThread);
                tls.setCloseNotifyFlushTimeoutMillis(100);
                if (dialled == null) {
                    if (handshakes.incrementAndGet() > MAX_HANDSHAKES) {
                        handshakes.decrementAndGet();
                        complain(
                                "Refused a connection with {}: {}",
                                channel.remoteAddress(),
                                "too many handshakes at once");
                        var _ = channel.close();
                        return;
                    }
                    var _ = tls.handshakeFuture().addListener(_ -> handshakes.decrementAndGet());
                }
                channel.config().setWriteBufferWaterMark(SOCKET_BUFFER);
                channel.pipeline()
                        .addLast(new IdleStateHandler(SILENCE_MILLIS, PING_MILLIS, 0, TimeUnit.MILLISECONDS))
                        .addLast(tls, Frames.decoder(), new Connection(SocketTransport.this, dialled));
            }
        };
    }

    private boolean trusts(Certificate certificate) {
        if (!isListed(certificate)) {
            directory.refreshAndWait();
        }
        return isListed(certificate);
    }

    private boolean isListed(Certificate certificate) {
        return links.anyPeer(peer -> peer.isProvedBy(certificate));
    }

    void disconnected(Link link, FrameChannel channel) {
        link.detach(channel);
        directory.refresh(); // a node that leaves deletes its row and then hangs up
    }

    long self() {
        return links.self();
    }

    /** Returns the link that a greeting belongs to, or throws if its sender is not who it says, or not who was dialled. */
    Link admit(Frames.Greeting greeting, Certificate certificate, @Nullable Link dialled) {
        Link link = links.find(greeting);
        if (link == null) {
            directory.refresh();
            throw new CorruptedFrameException("node " + greeting.from() + " greeted node " + greeting.to()
                    + ", and one of them is not current here at node " + self());
        }
        if (!link.peer().isProvedBy(certificate) || (dialled != null && link != dialled)) {
            throw new CorruptedFrameException("it is not the node that the node table names");
        }
        return link;
    }

    /** Logs a refusal, at a rate that a stranger cannot fill a disk with. */
    void complain(String format, @Nullable Object who, String why) {
        synchronized (complaintLock) {
            long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime());
            complaints = second == complaintSecond ? complaints + 1 : 1;
            complaintSecond = second;
            if (complaints > MAX_COMPLAINTS_A_SECOND) {
                return;
            }
        }
        log.warn(format, who, why.substring(0, Math.min(why.length(), 300)));
    }

    @Override
    public void close() {
        if (!links.close()) {
            return;
        }
        SocketAddress address = address();
        listener.close().awaitUninterruptibly();
        stopThreads();
        if (address instanceof UnixDomainSocketAddress unix) {
            try {
                Files.deleteIfExists(unix.getPath());
            } catch (IOException e) {
                log.warn("Cannot delete the socket file {}", unix.getPath(), e);
            }
        }
    }

    private void stopThreads() {
        threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(SILENCE_MILLIS);
    }
}
