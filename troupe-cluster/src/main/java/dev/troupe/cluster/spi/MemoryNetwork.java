package dev.troupe.cluster.spi;

import dev.troupe.cluster.net.MemoryRouter;
import java.net.SocketAddress;
import java.util.function.LongSupplier;
import java.util.function.ToLongBiFunction;

/**
 * A network between the nodes of one JVM, with faults. A node uses it by joining with one of its {@link #address
 * addresses}. Any thread may call any method.
 */
public final class MemoryNetwork {
    private final MemoryRouter router;

    /** Creates a network on which each frame from one name to another takes the given time. Frames keep their order. */
    public MemoryNetwork(ToLongBiFunction<String, String> delayNanos) {
        router = new MemoryRouter(delayNanos);
    }

    /** Returns an address to listen on. */
    public SocketAddress address(String name) {
        return router.address(name);
    }

    /** Loses all frames between two names until {@link #heal}. Each end notices after its own delay. */
    public void cut(String first, String second, LongSupplier noticeNanos) {
        router.cut(first, second, noticeNanos);
    }

    /** Lets two names connect again. */
    public void heal(String first, String second) {
        router.heal(first, second);
    }

    /** Closes the connections of a process that was killed, and frees its name. */
    public void reset(String name) {
        router.reset(name);
    }
}
