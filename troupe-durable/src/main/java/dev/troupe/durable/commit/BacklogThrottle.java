package dev.troupe.durable.commit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;

/**
 * Keeps the writer's queue short while entities work through stored mail, so that an ask does not wait long behind them.
 *
 * <ol>
 *   <li>The writer is <i>behind</i> when it has more to store than it can within a few milliseconds. That size is learned
 *       from the commits so far.
 *   <li>Entities with a backlog then wait here, in order of arrival. Each one that is woken wakes the next, until the
 *       writer is behind again. So few of them compete with an ask for the processors, and each stores many turns at once.
 *   <li>Each batch that ends wakes at least one, and more if other work keeps the writer behind. So none starves.
 * </ol>
 */
public final class BacklogThrottle {
    private static final long LEAST_BYTES = 32 << 10;
    private static final long MOST_BYTES = 512 << 10;
    private static final long AIMED_NANOS = 4_000_000; // for storing the queue, beside the round trip
    private static final int BYTES_PER_WAKE_UP = 1024; // about three small turns

    private final MailContext mailContext;
    private final LongSupplier openBytes;
    private final Queue<Completion> waiting = new ConcurrentLinkedQueue<>();
    private volatile long limitBytes = 4 * LEAST_BYTES; // only the writer changes it

    BacklogThrottle(MailContext mailContext, LongSupplier openBytes) {
        this.mailContext = mailContext;
        this.openBytes = openBytes;
    }

    /** Returns the size of the queue at which the writer is behind. */
    public long limitBytes() {
        return limitBytes;
    }

    /** Returns whether a new unit would wait noticeably. */
    public boolean isBehind() {
        return openBytes.getAsLong() >= limitBytes;
    }

    /** Blocks until it is the caller's turn, or until an interrupt. */
    public void awaitTurn() {
        var turn = new Completion();
        waiting.add(turn);
        try {
            wakeNextIfRoom(); // the last batch may have ended since the caller looked
            var _ = turn.await(mailContext, Target.FOREVER);
        } finally {
            if (!turn.getAsBoolean()) {
                waiting.remove(turn);
            }
            wakeNextIfRoom();
        }
    }

    /** Learns from a commit. With a distant database the queue may take a round trip, or the writer would mostly be idle. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    void committed(long bytes, long nanos, long roundTripNanos) {
        if (bytes >= limitBytes / 4) {
            boolean slow = (nanos - roundTripNanos) * limitBytes > Math.max(AIMED_NANOS, 2 * roundTripNanos) * bytes;
            limitBytes = Math.clamp(limitBytes + (slow ? -limitBytes : limitBytes) / 16, LEAST_BYTES, MOST_BYTES);
        }
    }

    /** Call it after units have ended, whether they were stored or not. */
    void unitsEnded() {
        wake(isBehind() ? limitBytes / BYTES_PER_WAKE_UP : 1);
    }

    private void wakeNextIfRoom() {
        wake(isBehind() ? 0 : 1);
    }

    private void wake(long count) {
        for (Completion turn; count > 0 && (turn = waiting.poll()) != null; count--) {
            turn.complete(mailContext);
        }
    }
}
