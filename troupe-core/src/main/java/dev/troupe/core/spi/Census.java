package dev.troupe.core.spi;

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
 * What one visit to every actor found. Taking it holds up no spawn for long, however many actors there are.
 *
 * @param backlogs the mailboxes' backlogs by type, whose counts are the numbers of actors
 * @param fullest up to 50 actors with the most mail, in no order
 * @param endingParents up to 1,000 actors that wait for their children to stop
 */
public record Census(
        Map<ActorType, LongSummaryStatistics> backlogs,
        List<LocalActor<?>> fullest,
        List<LocalActor<?>> endingParents) {
    private static final int FULLEST = 50;
    private static final int ENDING_PARENTS = 1000;

    private record Load(LocalActor<?> actor, int backlog) {}

    /** Visits every actor, on the calling thread. */
    public static Census take(SystemRuntime systemRuntime) {
        Meter meter = Meter.of(systemRuntime.mailContext());
        var backlogs = new HashMap<ActorType, LongSummaryStatistics>();
        var fullest = new PriorityQueue<Load>(Comparator.comparingInt(Load::backlog));
        var endingParents = new ArrayList<LocalActor<?>>();
        systemRuntime.visit(actor -> {
            if (actor.isRetired()) {
                return true;
            }
            int backlog = Math.max(0, actor.backlog());
            backlogs.computeIfAbsent(meter.typeOf(actor), _ -> new LongSummaryStatistics())
                    .accept(backlog);
            if (backlog > (fullest.size() < FULLEST ? 0 : fullest.element().backlog())) {
                fullest.add(new Load(actor, backlog));
                if (fullest.size() > FULLEST) {
                    fullest.remove();
                }
            }
            if (actor.isSuspended() && actor.waitingOn() != null && endingParents.size() < ENDING_PARENTS) {
                endingParents.add(actor);
            }
            return true;
        });
        return new Census(
                backlogs, fullest.stream().<LocalActor<?>>map(Load::actor).toList(), endingParents);
    }

    /** Returns the backlogs of one type's actors, which may be none. */
    public LongSummaryStatistics of(ActorType type) {
        return backlogs.getOrDefault(type, new LongSummaryStatistics());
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
