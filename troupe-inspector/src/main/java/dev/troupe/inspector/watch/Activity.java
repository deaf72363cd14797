package dev.troupe.inspector.watch;

import dev.troupe.core.spi.mail.LocalActor;
import java.util.HashMap;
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
    private static final double NOTABLY_BUSY = 0.1;
    private static final long SHORTEST_WINDOW_NANOS = 1_000_000_000;

    private static final class Sum {
        long samples;
        long turns;
        double variance; // of the estimate of turns
        double nanos;

        void add(Sample turn, long fromNanos) {
            addTime(turn, fromNanos);
            samples++;
            turns += turn.weight();
            variance += turn.weight() * (turn.weight() - 1.0);
        }

        boolean isMostlySampled() {
            return turns <= 2 * samples;
        }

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
        var byType = new HashMap<Class<?>, Sum>();
        for (Sample turn : ended) {
            sums.computeIfAbsent(turn.actor(), _ -> new Sum()).add(turn, fromNanos);
            byType.computeIfAbsent(turn.actor().actorType(), _ -> new Sum()).add(turn, fromNanos);
        }
        double nanos = (double) Math.max(1, toNanos - fromNanos);
        return sums.entrySet().stream()
                .filter(entry -> isTrusted(
                        entry.getValue(), byType.getOrDefault(entry.getKey().actorType(), new Sum()), nanos))
                .map(entry -> new Activity(
                        entry.getKey(),
                        entry.getValue().turns * 1e9 / Math.max(nanos, SHORTEST_WINDOW_NANOS),
                        Math.min(1, entry.getValue().nanos / nanos)))
                .toList();
    }

    /** A few light samples look exact, but among heavy ones of the same type, most of the actor's turns may be unseen. */
    private static boolean isTrusted(Sum sum, Sum ofType, double windowNanos) {
        if (sum.isMostlySampled()
                && (ofType.isMostlySampled() || sum.samples == 0 || sum.nanos >= NOTABLY_BUSY * windowNanos)) {
            return sum.turns + sum.nanos > 0;
        }
        double variance =
                Math.max(sum.variance, sum.isMostlySampled() ? ofType.variance * sum.turns / ofType.turns : 0);
        return Math.sqrt(variance) <= LARGEST_RELATIVE_ERROR * sum.turns;
    }
}
