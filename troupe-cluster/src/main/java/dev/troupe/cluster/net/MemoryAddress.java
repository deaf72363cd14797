package dev.troupe.cluster.net;

import java.net.SocketAddress;

/** A place on a test's network in memory. A node that listens here opens no socket. */
public final class MemoryAddress extends SocketAddress {
    private final transient MemoryRouter router;
    private final String name;

    MemoryAddress(MemoryRouter router, String name) {
        this.router = router;
        this.name = name;
    }

    MemoryRouter router() {
        return router;
    }

    String name() {
        return name;
    }

    @Override
    public String toString() {
        return name;
    }
}
