package dev.troupe.core.spi.metrics;

import dev.troupe.core.schedule.Padded;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Picks the events of one thread that are worth reading the clock for: all of them while they are rare, and about one
 * per period when they are frequent. It never looks at the event, so slow ones are picked as often as quick ones.
 */
abstract class Sampler extends Padded {
    /** A sample costs about 2 µs, most of it in the metrics library, so one per millisecond costs 0.2%. */
    private static final long PERIOD_NANOS = 1_000_000;

    private static final int FLOOD = 256; // events in a period, past which samples are further apart
    private static final int PERIODS_IN_A_FLOOD = 4;
    private static final int LONGEST_GAP = 1 << 18;
    private static final int PERIODS_OF_A_PAUSE = 20;
    private static final int LONGEST_BURST = 1000;

    private int gap = 1; // events from the last sample to the next
    private int left = 1;
    private int epoch;
    private int saved; // samples that pauses left unused, so that a short burst is taken whole
    private long lastNanos;

    /** Counts an event, and returns whether to sample it. A new epoch cuts short a gap that a burst has left behind. */
    final boolean isDue(int currentEpoch) {
        return --left == 0 || epoch != currentEpoch;
    }

    /** Takes the sample that is due, and returns how many events it stands for. */
    final int take(long nowNanos, int currentEpoch) {
        int weight = gap - left;
        long elapsedNanos = Math.max(1, nowNanos - lastNanos);
        if (lastNanos != 0 && elapsedNanos > PERIODS_OF_A_PAUSE * PERIOD_NANOS) {
            saved = (int) Math.min(LONGEST_BURST, saved + elapsedNanos / PERIOD_NANOS);
        }
        long perPeriod = weight * PERIOD_NANOS / elapsedNanos;
        long wanted = perPeriod * Math.clamp(perPeriod / FLOOD, 1, PERIODS_IN_A_FLOOD);
        int mean = saved > 0 ? 1 : Math.clamp(wanted, 1, Math.min(2 * weight, LONGEST_GAP));
        saved = Math.max(0, saved - 1);
        // The gap varies, so that it cannot lock on to a pattern in the mail.
        gap = mean + ThreadLocalRandom.current().nextInt(-mean / 2, mean / 2 + 1);
        left = gap;
        epoch = currentEpoch;
        lastNanos = nowNanos;
        return weight;
    }
}
