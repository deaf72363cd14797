package dev.troupe.inspector.watch;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * What one visit to every actor found.
 *
 * @param backlogs per type, over its actors
 * @param fullest the actors with the most mail, in no order
 * @param endingParents some of the actors that wait for their children to stop
 */
public record ActorCensus(
        Map<ActorType, LongSummaryStatistics> backlogs,
        List<LocalActor<?>> fullest,
        List<LocalActor<?>> endingParents) {
    private static final int FULLEST = 50;
    private static final int ENDING_PARENTS = 1000;

    private record Load(LocalActor<?> actor, int backlog) {}

    static ActorCensus take(SystemRuntime systemRuntime) {
        Meter meter = Meter.of(systemRuntime.mailContext());
        var backlogs = new HashMap<ActorType, LongSummaryStatistics>();
        var fullest = new PriorityQueue<Load>(Comparator.comparingInt(Load::backlog));
        var endingParents = new ArrayList<LocalActor<?>>();
        Walk.everyActor(systemRuntime, (_, cell) -> {
            int backlog = Math.max(0, cell.backlog());
            backlogs.computeIfAbsent(meter.typeOf(cell), _ -> new LongSummaryStatistics())
                    .accept(backlog);
            if (backlog > (fullest.size() < FULLEST ? 0 : fullest.element().backlog())) {
                fullest.add(new Load(cell, backlog));
                if (fullest.size() > FULLEST) {
                    fullest.remove();
                }
            }
            if (cell.isSuspended() && cell.waitingOn() != null && endingParents.size() < ENDING_PARENTS) {
                endingParents.add(cell);
            }
            return true;
        });
        return new ActorCensus(
                backlogs, fullest.stream().<LocalActor<?>>map(Load::actor).toList(), endingParents);
    }

    /** Returns how many actors there were. */
    public long actors() {
        return backlogs.values().stream()
                .mapToLong(LongSummaryStatistics::getCount)
                .sum();
    }

    /** Returns how many messages waited. */
    public long backlog() {
        return backlogs.values().stream()
                .mapToLong(LongSummaryStatistics::getSum)
                .sum();
    }
}
