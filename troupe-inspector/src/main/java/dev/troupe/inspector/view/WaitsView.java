package dev.troupe.inspector.view;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.inspector.watch.Recording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which actors wait for which, as trees whose roots block the rest, and the turns that are taking long. */
record WaitsView(Paged<WaitNode> blockers, Paged<LongTurn> longTurns) {
    private static final int TREES = 12;
    private static final int WAITERS = 6;
    private static final int NODES = 200;
    private static final int LONG_TURNS = 20;
    private static final long LONG_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** An actor, or something outside this system, with those that wait for it. The label says for what. */
    record WaitNode(Rows.@Nullable Actor actor, @Nullable String label, List<WaitNode> waiters, int more) {}

    /** The frame is the innermost one of the application's own. */
    record LongTurn(Rows.Actor actor, Rows.Turn turn, String frame) {}

    static WaitsView of(ViewContext context, RequestParameters query) {
        List<Recording.Running> slow = context.running.stream()
                .filter(each -> each.turn().nanos() >= LONG_NANOS)
                .sorted(comparing(
                                (Recording.Running each) -> each.turn().actor().waitingOn() != null)
                        .thenComparingLong(each -> -each.turn().nanos() / LONG_NANOS)
                        .thenComparing(each -> each.turn().actor().path()))
                .toList();
        return new WaitsView(
                new Graph(context).trees(query.number("blockers")),
                Paged.of(
                        slow,
                        query.number("after"),
                        LONG_TURNS,
                        each -> new LongTurn(
                                Rows.Actor.of(each.turn().actor()),
                                context.row(each),
                                ApplicationFrames.innermost(each.thread().getStackTrace()))));
    }

    /** A node is an actor, or the description of a wait that no actor here can end. */
    private static final class Graph {
        private record Edge(LocalActor<?> waiter, Wait pending) {}

        private final Map<Object, List<Edge>> waitersOf = new HashMap<>();
        private final Set<Object> waiting = new HashSet<>();
        private int nodes;

        Graph(ViewContext context) {
            context.waiting().forEach(actor -> {
                Wait wait = actor.waitingOn();
                if (wait != null) {
                    List<?> blockers =
                            wait instanceof ActorGroup children ? children.members(WAITERS) : wait.blockers();
                    for (Object blocker : blockers.isEmpty() ? List.of(wait.describe()) : blockers) {
                        waitersOf
                                .computeIfAbsent(blocker, _ -> new ArrayList<>())
                                .add(new Edge(actor, wait));
                    }
                    waiting.add(actor);
                }
            });
        }

        Paged<WaitNode> trees(long after) {
            List<Object> roots = waitersOf.keySet().stream()
                    .filter(node -> !waiting.contains(node))
                    .sorted(comparingLong((Object node) -> -edges(node).size()).thenComparing(Object::toString))
                    .toList();
            return Paged.of(
                    roots,
                    after,
                    TREES,
                    node -> waitNode(node, node instanceof String outside ? DisplayText.clip(outside) : null));
        }

        private List<Edge> edges(Object node) {
            return waitersOf.getOrDefault(node, List.of());
        }

        private WaitNode waitNode(Object node, @Nullable String label) {
            List<Edge> edges = edges(node);
            List<WaitNode> waiters = edges.stream()
                    .sorted(comparingLong((Edge edge) -> -edges(edge.waiter()).size())
                            .thenComparing(edge -> edge.waiter().path()))
                    .limit(++nodes < NODES ? WAITERS : 0)
                    .map(edge -> waitNode(edge.waiter(), "waits for " + awaited(edge.pending(), node)))
                    .toList();
            return new WaitNode(
                    node instanceof LocalActor<?> actor ? Rows.Actor.of(actor) : null,
                    label,
                    waiters,
                    edges.size() - waiters.size());
        }

        /** Leaves out the name of the actor that the arrow points at. */
        private static String awaited(Wait wait, Object blocker) {
            String path = blocker instanceof LocalActor<?> actor ? actor.path() : "";
            return DisplayText.clip(wait.describe().replaceFirst(" (from|of) " + Pattern.quote(path) + "$", ""));
        }
    }
}
