package dev.troupe.cluster.remote;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the asks of one lane behind stored mail whose wake-up may not have reached the shard's owner (G2).
 *
 * <p>A wake-up is lost if the lane had no room for it, or if it was accepted by a node that had been declared dead and did
 * not know yet. For a while after that, the first ask to each entity brings the commit that must be read first. After
 * that while, the owner's own sweep has found the mail. Guarded by the lane, except for {@link #isActive}.
 */
final class LostWakeUps {
    private static final long SWEPT_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MOST_IDS = 256;

    private final Exchange exchange;
    private final Set<String> told = new HashSet<>(); // the entities that have heard of `lostCommit`
    private volatile long lostCommit;
    private long sinceNanos;
    private long outages;
    private @Nullable PeerSession acceptedBy;
    private long acceptedCommit;

    LostWakeUps(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Returns whether {@link #commitFor} might return a commit. Any thread. */
    boolean isActive() {
        return lostCommit != 0;
    }

    void accepted(PeerSession by, long commit) {
        acceptedBy = by;
        acceptedCommit = Math.max(acceptedCommit, commit);
    }

    void dropped(long commit) {
        lostCommit = Math.max(lostCommit, commit);
        sinceNanos = exchange.nanoTime();
        told.clear();
    }

    void nodeGone(PeerSession gone) {
        if (gone.equals(acceptedBy)) {
            acceptedBy = null;
            dropped(acceptedCommit);
        }
    }

    /** What the last owner was told is of no use to the next. */
    void routeChanged() {
        told.clear();
    }

    /** Returns the commit that an ask to this entity must bring, or 0. */
    long commitFor(String id) {
        long now = exchange.nanoTime();
        if (outages != exchange.lanes().outages()) {
            outages = exchange.lanes().outages();
            sinceNanos = now;
        }
        boolean swept = now - sinceNanos > SWEPT_NANOS;
        if (swept || told.size() == MOST_IDS) {
            told.clear();
        }
        if (swept) {
            lostCommit = 0;
        }
        return swept || !told.add(id) ? 0 : lostCommit;
    }
}
