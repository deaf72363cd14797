package dev.troupe.cluster.net;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;

/**
 * Keeps a network thread awake for a moment while packets come in quick succession. Waking it costs more than all else in
 * a round trip, and one takes four such wakes. It yields its core between looks, and does not wait at all if the last
 * pause was long, so sparse traffic costs nothing extra, nor for a while after it has found its core in demand.
 * One for each thread.
 */
final class NetworkSpinner implements SelectStrategy {
    private static final long LONGEST_NANOS =
            100_000; // measured, one round trip at a time: 17k a second, against 6k to 9k

    // A thread that yields to a busy one waits out that one's time slice, where a sleeping thread would be
    // woken at once.
    private static final long CROWDED_NANOS = 1_000_000;
    private static final int REST_FACTOR = 20;
    private static final long LONGEST_REST_NANOS = 1_000_000_000;

    private long restUntilNanos = System.nanoTime();
    private long lastEventNanos;
    private boolean slept;
    private boolean worthwhile;

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
    public int calculateStrategy(IntSupplier selectNow, boolean hasTasks) throws Exception {
        long now = System.nanoTime();
        if (slept) {
            slept = false;
            worthwhile = now - lastEventNanos < LONGEST_NANOS && now - restUntilNanos > 0;
            lastEventNanos = now;
        }
        if (!hasTasks && !(worthwhile && now - lastEventNanos < LONGEST_NANOS)) {
            slept = true;
            return SELECT;
        }
        int ready = selectNow.get();
        if (ready > 0 || hasTasks) {
            lastEventNanos = now;
            return ready;
        }
        Thread.yield();
        long away = System.nanoTime() - now;
        if (away > CROWDED_NANOS) {
            restUntilNanos = now + Math.min(REST_FACTOR * away, LONGEST_REST_NANOS);
        }
        return CONTINUE;
    }
}
