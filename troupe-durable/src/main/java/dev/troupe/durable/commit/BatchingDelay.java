package dev.troupe.durable.commit;

import dev.troupe.core.spi.thread.Scheduler;
import java.util.function.LongSupplier;

/**
 * Holds a commit back for a moment, so that the callers whom the last commit released can join it. The writer only.
 *
 * <p>Without it, busy callers split into two groups that take turns, and every call waits for two round trips. The wait
 * ends when about as much is queued as was open at the last commit, so a single caller never waits. It also ends when
 * nothing more arrives. It lasts at most half of an empty commit.
 */
final class BatchingDelay {

    private static final int FEWEST_UNITS = 8; // the few units of one workflow would only wait for each other
    private static final int LOOKS_PER_ROUND_TRIP = 32;
    private static final int QUIET_LOOKS = 3;

    private final Scheduler scheduler;
    private final LongSupplier openBytes;
    private long roundTripNanos; // falls at once, and rises slowly, so that it is about the time of an empty commit
    private long expectedBytes;
    private long endNanos;

    BatchingDelay(Scheduler scheduler, LongSupplier openBytes) {
        this.scheduler = scheduler;
        this.openBytes = openBytes;
    }

    /** Notes a commit, before its units end. */
    void committed(int units, long nanos) {
        roundTripNanos = roundTripNanos == 0 ? nanos : Math.min(nanos, roundTripNanos + roundTripNanos / 256);
        long open = openBytes.getAsLong();
        expectedBytes = units < FEWEST_UNITS ? 0 : Math.min(open - open / 16, Committer.BATCH_BYTES);
        endNanos = scheduler.timeouts().nanoTime() + roundTripNanos / 2;
    }

    long roundTripNanos() {
        return roundTripNanos;
    }

    void await() {
        long seen = openBytes.getAsLong();
        int quiet = 0;
        while (seen < expectedBytes
                && quiet < QUIET_LOOKS
                && endNanos - scheduler.timeouts().nanoTime() > 0) {
            scheduler.park(roundTripNanos / LOOKS_PER_ROUND_TRIP);
            long now = openBytes.getAsLong();
            quiet = now == seen ? quiet + 1 : 0;
            seen = now;
        }
    }
}
