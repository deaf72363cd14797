package dev.troupe.cluster.node;

import dev.troupe.core.schedule.Clock;
import dev.troupe.durable.commit.Lease;
import java.time.Duration;

/**
 * Whether this node may still act as an owner, by its own clock. It counts from before each renewal was sent and stops a
 * tenth early, so it ends before any other node can declare this one dead.
 */
final class LocalLease {
    private final Lease lease;
    private final Clock clock;
    private final long lengthNanos;
    private volatile long node; // not the lease's: a join that fails halfway is made again, with no fence between
    private volatile long fenced; // the last incarnation that the writer has given up
    private volatile boolean ended;

    LocalLease(Lease lease, Clock clock, Duration length) {
        this.lease = lease;
        this.clock = clock;
        this.lengthNanos = length.toNanos();
    }

    long node() {
        return node;
    }

    void begin(long incarnation) {
        node = incarnation;
    }

    boolean isHeld() {
        return !ended && now() - lease.renewedNanos() < lengthNanos - lengthNanos / 10;
    }

    boolean isHeldBy(long incarnation) {
        return isHeld() && !isFenced(incarnation); // in this order, since the fence comes before the next renewal
    }

    void fence() {
        fenced = node;
    }

    boolean isFenced(long incarnation) {
        return incarnation <= fenced;
    }

    void end() {
        ended = true;
    }

    boolean hasEnded() {
        return ended;
    }

    long lengthNanos() {
        return lengthNanos;
    }

    long now() {
        return clock.nanoTime();
    }
}
