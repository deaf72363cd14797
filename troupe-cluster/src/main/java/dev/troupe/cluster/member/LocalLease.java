package dev.troupe.cluster.member;

import dev.troupe.core.spi.thread.Clock;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Whether this node may still act as an owner, by its own clock. It counts from before each renewal was sent and stops a
 * tenth early, so it ends before any other node can declare this one dead. Any thread may read it.
 */
public final class LocalLease {
    private final Clock clock;
    private final long lengthNanos;
    private volatile LongSupplier renewedNanos;
    private volatile long node;
    private volatile long fenced; // the last incarnation that the writer has given up
    private volatile boolean ended;

    /** Creates a lease that is not held yet. */
    public LocalLease(Clock clock, Duration length) {
        this.clock = clock;
        this.lengthNanos = length.toNanos();
        renewedNanos = () -> now() - lengthNanos;
    }

    /** Returns the latest incarnation. */
    public long node() {
        return node;
    }

    /** Notes a new incarnation, and where to learn when its last renewal began. */
    public void begin(long incarnation, LongSupplier renewedAtNanos) {
        renewedNanos = renewedAtNanos;
        node = incarnation;
    }

    /** Returns whether the last renewal is recent enough. */
    public boolean isHeld() {
        return !ended && now() - renewedNanos.getAsLong() < lengthNanos - lengthNanos / 10;
    }

    /** Returns whether the lease is held, and this incarnation has not been fenced. */
    public boolean isHeldBy(long incarnation) {
        return isHeld() && !isFenced(incarnation); // in this order, since the fence comes before the next renewal
    }

    /** Notes that the store has refused the current incarnation's commit. */
    public void fence() {
        fenced = node;
    }

    /** Returns whether the writer has given up this incarnation. */
    public boolean isFenced(long incarnation) {
        return incarnation <= fenced;
    }

    /** Notes that the node has left for good. */
    public void end() {
        ended = true;
    }

    /** Returns whether the node has left for good. */
    public boolean hasEnded() {
        return ended;
    }

    /** Returns the length that was set. */
    public long lengthNanos() {
        return lengthNanos;
    }

    /** Returns the time by the clock that the lease goes by. */
    public long now() {
        return clock.nanoTime();
    }
}
