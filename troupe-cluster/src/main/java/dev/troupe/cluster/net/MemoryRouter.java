package dev.troupe.cluster.net;

import java.io.IOException;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** What the nodes on one network in memory share: who listens under which name, and which routes are cut. Thread-safe. */
public final class MemoryRouter {
    private final Map<String, MemoryTransport> listeners = new ConcurrentHashMap<>();
    private final Set<List<String>> cuts = ConcurrentHashMap.newKeySet();
    private final ToLongBiFunction<String, String> delayNanos;

    /** Creates a network on which each frame from one name to another takes the given time. */
    public MemoryRouter(ToLongBiFunction<String, String> delayNanos) {
        this.delayNanos = delayNanos;
    }

    /** Returns the address that has this name. */
    public SocketAddress address(String name) {
        return new MemoryAddress(this, name);
    }

    /** Loses all frames between two names until {@link #heal}. Each end notices after its own delay. */
    public void cut(String first, String second, LongSupplier noticeNanos) {
        for (List<String> route : List.of(List.of(first, second), List.of(second, first))) {
            cuts.add(route);
            MemoryTransport end = listeners.get(route.getFirst());
            if (end != null) {
                end.loseConnectionsTo(route.getLast(), noticeNanos.getAsLong());
            }
        }
    }

    /** Lets two names connect again. */
    public void heal(String first, String second) {
        cuts.removeAll(List.of(List.of(first, second), List.of(second, first)));
    }

    /** Does what the operating system does for a killed process: it stops listening, and hangs up. */
    public void reset(String name) {
        listeners.remove(name);
        listeners.values().forEach(other -> other.peerHungUp(name));
    }

    void listen(String name, MemoryTransport transport) throws IOException {
        if (listeners.putIfAbsent(name, transport) != null) {
            throw new IOException("Cannot listen on " + name + ": the name is in use");
        }
    }

    @Nullable
    MemoryTransport listener(String name) {
        return listeners.get(name);
    }

    boolean isCut(String from, String to) {
        return cuts.contains(List.of(from, to));
    }

    long delayNanos(String from, String to) {
        return delayNanos.applyAsLong(from, to);
    }
}
