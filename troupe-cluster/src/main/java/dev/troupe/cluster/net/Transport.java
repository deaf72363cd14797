package dev.troupe.cluster.net;

import dev.troupe.core.spi.thread.Scheduler;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Collection;
import java.util.function.Function;

/**
 * Keeps one {@link Link} to each other member, and keeps it connected. Of any two nodes the younger dials, so they never
 * race, and the one that learns of the other first is the one that acts.
 */
public interface Transport extends AutoCloseable {
    /** Where the transport learns of nodes that it has not been told of yet. */
    interface Directory {
        /** Reads the member table soon and passes it to {@link #update}. It does not block. */
        void refresh();

        /** Like {@link #refresh}, and waits a short time for that to have happened. */
        void refreshAndWait();
    }

    /** Starts to listen, on a socket or on a test's {@link MemoryAddress}. It accepts nobody before the first update. */
    static Transport open(
            String name,
            SocketAddress listen,
            Scheduler scheduler,
            Directory directory,
            Function<Link, Link.Receiver> receivers)
            throws IOException {
        return listen instanceof MemoryAddress address
                ? new MemoryTransport(address, scheduler, directory, receivers)
                : new SocketTransport(name, listen, new Identity(), directory, receivers);
    }

    /** Returns the address that it listens on, with the real port. */
    SocketAddress address();

    /** Returns what other nodes recognize this one by, for the member table. */
    byte[] certificate();

    /** Links to exactly these peers. If this node is a new incarnation, all links of the old incarnation close. */
    void update(long incarnation, Collection<Peer> peers);

    @Override
    void close();
}
