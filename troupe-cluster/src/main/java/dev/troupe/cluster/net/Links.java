package dev.troupe.cluster.net;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transport's links, one to each peer of this node's current incarnation. Thread-safe. */
final class Links {
    static final long FIRST_REDIAL_MILLIS = 20;
    static final long LAST_REDIAL_MILLIS = 640;

    private final Function<Link, Link.Receiver> receivers;
    private final Consumer<Link> dial;

    // Written under this.
    private final Map<Long, Link> byPeer = new ConcurrentHashMap<>();
    private volatile long self;
    private boolean closed;

    /** Creates an empty set. {@code dial} starts to keep a link to an older node connected, and does not block. */
    Links(Function<Link, Link.Receiver> receivers, Consumer<Link> dial) {
        this.receivers = receivers;
        this.dial = dial;
    }

    /** See {@link Transport#update}. */
    synchronized void update(long incarnation, Collection<Peer> peers) {
        for (Link link : List.copyOf(byPeer.values())) {
            if (incarnation != self || !peers.contains(link.peer())) {
                link.close();
                byPeer.remove(link.peer().id());
            }
        }
        self = incarnation;
        for (Peer peer : peers) {
            if (!closed && !byPeer.containsKey(peer.id())) {
                var link = new Link(peer, receivers);
                byPeer.put(peer.id(), link);
                if (peer.id() < incarnation) {
                    dial.accept(link);
                }
            }
        }
    }

    long self() {
        return self;
    }

    /** Returns the link that a greeting is for, or null unless both of the incarnations that it names are current. */
    @Nullable
    Link find(Frames.Greeting greeting) {
        Link link = byPeer.get(greeting.from());
        return greeting.to() == self ? link : null;
    }

    boolean anyPeer(Predicate<Peer> condition) {
        return byPeer.values().stream().map(Link::peer).anyMatch(condition);
    }

    /** Closes all links for good. Returns false if that had been done. */
    synchronized boolean close() {
        boolean first = !closed;
        closed = true;
        update(self, List.of());
        return first;
    }
}
