package dev.troupe.inspector.watch;

import dev.troupe.core.spi.mail.LocalActor;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * How busy an actor has lately been.
 *
 * @param rate messages a second
 * @param busy the share of the time that it spent in turns
 */
public record Activity(LocalActor<?> actor, double rate, double busy) {
    // Among many equally busy actors, some get a heavy sample by chance and would seem far busier than they are.
    private static final double LARGEST_RELATIVE_ERROR = 0.2;
    private static final long SHORTEST_WINDOW_NANOS = 1_000_000_000;

    private static final class Sum {
        long samples;
        long turns;
        double variance; // of the estimate of turns
        double nanos;

        void addTime(Sample turn, long fromNanos) {
            nanos += (double) Math.min(turn.nanos(), turn.endNanos() - fromNanos) * turn.weight();
        }
    }

    /** Returns the activity between two times, for each actor that has enough samples for an estimate. */
    static List<Activity> of(List<Sample> ended, List<Sample> running, long fromNanos, long toNanos) {
        var sums = new IdentityHashMap<LocalActor<?>, Sum>();
        for (Sample turn : running) {
            sums.computeIfAbsent(turn.actor(), _ -> new Sum()).addTime(turn, fromNanos);
        }
        for (Sample turn : ended) {
            Sum sum = sums.computeIfAbsent(turn.actor(), _ -> new Sum());
            sum.addTime(turn, fromNanos);
            sum.samples++;
            sum.turns += turn.weight();
            sum.variance += turn.weight() * (turn.weight() - 1.0);
        }
        double nanos = (double) Math.max(1, toNanos - fromNanos);
        return sums.entrySet().stream()
                .filter(entry -> isTrusted(entry.getValue()))
                .map(entry -> new Activity(
                        entry.getKey(),
                        entry.getValue().turns * 1e9 / Math.max(nanos, SHORTEST_WINDOW_NANOS),
                        Math.min(1, entry.getValue().nanos / nanos)))
                .toList();
    }

    private static boolean isTrusted(Sum sum) {
        return sum.turns + sum.nanos > 0
                && (sum.turns <= 2 * sum.samples || Math.sqrt(sum.variance) <= LARGEST_RELATIVE_ERROR * sum.turns);
    }
}
