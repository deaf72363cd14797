package dev.troupe.cluster.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The text form of a node's address: {@code host:port}, or the absolute path of a Unix socket after {@code unix:}. */
public final class Addresses {
    private static final String UNIX = "unix:";

    private Addresses() {}

    /** Returns the address's text. It throws {@link IllegalArgumentException} unless it is a TCP or Unix address. */
    public static String format(SocketAddress address) {
        return switch (address) {
            case InetSocketAddress tcp -> tcp.getHostString() + ":" + tcp.getPort();
            case UnixDomainSocketAddress unix -> UNIX + unix.getPath().toAbsolutePath();
            case MemoryAddress memory -> memory.name() + ":0";
            default ->
                throw new IllegalArgumentException(
                        "A node's address is an InetSocketAddress or a UnixDomainSocketAddress, but got " + address);
        };
    }

    /** Reverses {@link #format}. A host name stays unresolved, so that each dial looks it up afresh. */
    public static SocketAddress parse(String text) {
        if (text.startsWith(UNIX + "/")) {
            return UnixDomainSocketAddress.of(text.substring(UNIX.length()));
        }
        int colon = text.lastIndexOf(':');
        return InetSocketAddress.createUnresolved(
                text.substring(0, colon), Integer.parseInt(text.substring(colon + 1)));
    }

    /**
     * Returns where others should dial. With no wish that is the bound address, by number, since they may not know this
     * host's name. Port 0 stands for the bound port, and the wildcard for this host.
     */
    public static SocketAddress advertised(@Nullable SocketAddress wanted, SocketAddress bound)
            throws UnknownHostException {
        SocketAddress chosen = wanted != null ? wanted : bound;
        if (!(chosen instanceof InetSocketAddress tcp)) {
            return chosen;
        }
        int port = tcp.getPort() == 0 && bound instanceof InetSocketAddress actual ? actual.getPort() : tcp.getPort();
        if (tcp.isUnresolved()) {
            return InetSocketAddress.createUnresolved(tcp.getHostString(), port);
        }
        boolean wildcard = tcp.getAddress().isAnyLocalAddress();
        InetAddress host = wildcard ? InetAddress.getLocalHost() : tcp.getAddress();
        return new InetSocketAddress(
                wanted == null || wildcard ? InetAddress.getByAddress(host.getAddress()) : host, port);
    }

    /** Looks up a host name, which may block. */
    static SocketAddress resolve(SocketAddress address) throws UnknownHostException {
        return address instanceof InetSocketAddress tcp && tcp.isUnresolved()
                ? new InetSocketAddress(InetAddress.getByName(tcp.getHostString()), tcp.getPort())
                : address;
    }
}
