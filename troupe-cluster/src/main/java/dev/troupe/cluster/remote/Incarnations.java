package dev.troupe.cluster.remote;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The incarnations that this node has had, and those of any node that are gone for good. The coordinator writes it. */
public final class Incarnations {
    private final Set<Long> own = ConcurrentHashMap.newKeySet();
    private final Set<Long> gone = ConcurrentHashMap.newKeySet();
    private volatile long self;

    Incarnations() {}

    /** Returns the incarnation under which addresses leave this node. */
    public long self() {
        return self;
    }

    /** Sets the current incarnation. */
    public void become(long incarnation) {
        own.add(incarnation);
        self = incarnation;
    }

    /** Returns whether an incarnation is this node's, now or earlier. */
    boolean isOwn(long node) {
        return own.contains(node);
    }

    boolean isGone(long node) {
        return gone.contains(node);
    }

    void markGone(long node) {
        gone.add(node);
    }
}
