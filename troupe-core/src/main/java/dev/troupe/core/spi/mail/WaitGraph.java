package dev.troupe.core.spi.mail;

import static java.util.stream.Collectors.joining;

import dev.troupe.AskException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds and breaks cycles of waiting actors (G6). The graph is not stored anywhere: an actor's edge is its pending
 * {@link Wait}, which is gone the moment that the wait is over.
 */
final class WaitGraph {
    // I1: an actor publishes its wait before it walks, so the last to join a cycle sees all of it. A cycle that forms
    //     without a new wait (an ask is passed on, a parent restarts) is found because waiters walk again now and then.
    // I2: a wait is never reused. So if a second pass finds every wait of the first still pending, they were all
    //     pending at once, and the cycle is real.
    // I3: that second pass and the break happen under one lock, so a cycle has one victim.
    private static final Object BREAKING = new Object();

    private record Step(
            LocalActor<?> actor, Wait pending, @Nullable Step previous) {}

    private WaitGraph() {}

    /** Breaks a cycle through this actor's wait, if there is one. */
    static void check(LocalActor<?> actor, Wait wait) {
        for (LocalActor<?> blocker : wait.blockers()) {
            if (blocker.waitingOn() != null) {
                List<Step> cycle = findCycle(new Step(actor, wait, null));
                if (!cycle.isEmpty()) {
                    confirmAndBreak(cycle);
                }
                return;
            }
        }
    }

    private static List<Step> findCycle(Step start) {
        var visited = new HashSet<LocalActor<?>>(List.of(start.actor()));
        var open = new ArrayDeque<Step>(List.of(start));
        for (Step step = open.poll(); step != null; step = open.poll()) {
            if (step.pending().isBlockedBy(start.actor())) {
                var cycle = new ArrayList<Step>();
                for (Step back = step; back != null; back = back.previous()) {
                    cycle.add(back);
                }
                return cycle.reversed();
            }
            for (LocalActor<?> blocker : step.pending().blockers()) {
                Wait pending = blocker.waitingOn();
                if (pending != null && visited.add(blocker)) {
                    open.add(new Step(blocker, pending, step));
                }
            }
        }
        return List.of();
    }

    private static void confirmAndBreak(List<Step> cycle) {
        synchronized (BREAKING) {
            for (int i = 0; i < cycle.size(); i++) {
                Step step = cycle.get(i);
                LocalActor<?> blocker = cycle.get((i + 1) % cycle.size()).actor();
                if (!step.pending().isBlockedBy(blocker)) {
                    return;
                }
            }
            for (Step step : cycle) {
                if (!step.pending().equals(step.actor().waitingOn())
                        || step.pending().getAsBoolean()) {
                    return;
                }
            }
            Wait.ForRoom tell = cycle.stream()
                    .flatMap(step -> step.pending() instanceof Wait.ForRoom ticket ? Stream.of(ticket) : Stream.empty())
                    .min(Comparator.comparing(Wait.ForRoom::isAtHardLimit))
                    .orElse(null);
            if (tell != null) {
                tell.admit(() -> paths(cycle));
            } else if (cycle.getFirst().pending() instanceof Ask<?> ask) {
                ask.abort(AskException.Reason.DEADLOCK, "These actors wait for each other: " + paths(cycle), null);
            }
        }
    }

    private static String paths(List<Step> cycle) {
        return cycle.stream().map(step -> step.actor().path() + " -> ").collect(joining())
                + cycle.getFirst().actor().path();
    }
}
