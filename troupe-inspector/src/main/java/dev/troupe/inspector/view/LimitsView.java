package dev.troupe.inspector.view;

import dev.troupe.inspector.watch.Pacing;
import dev.troupe.workflow.LimitStatus;
import dev.troupe.workflow.LimitWaiter;
import dev.troupe.workflow.Limiter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits that this node has registered, and the line of one of them. This class is loaded only if {@code
 * troupe-workflow} is there.
 */
record LimitsView(List<Line> limits, String limit, Paged<Waiter> line, long restMillis) {
    record Line(String name, String rules, long running, long waiting) {}

    record Waiter(
            @Nullable String workflow,
            @Nullable String run,
            @Nullable String key,
            long since) {}

    static LimitsView of(ViewContext context, RequestParameters query) {
        long start = System.nanoTime();
        List<Limiter> all = Limiter.registered(context.systemRuntime.system());
        String name =
                query.get("limit").isEmpty() && !all.isEmpty() ? all.getFirst().name() : query.get("limit");
        Limiter chosen = StoredTypes.named(all, Limiter::name, "limit", name);
        List<Line> limits = all.stream().map(LimitsView::line).toList();
        long waiting = limits.get(all.indexOf(chosen)).waiting();
        return new LimitsView(
                limits,
                name,
                Paged.ofFirst(chosen::line, waiting, query.number("after"), each -> waiter(each, context)),
                Pacing.restAfter(System.nanoTime() - start) / 1_000_000);
    }

    private static Line line(Limiter limiter) {
        LimitStatus status = limiter.status();
        return new Line(limiter.name(), status.limit().toString(), status.running(), status.waiting());
    }

    private static Waiter waiter(LimitWaiter waiter, ViewContext context) {
        return new Waiter(
                waiter.workflow().orElse(null),
                waiter.run().orElse(null),
                waiter.key()
                        .map(key -> context.contents.shown() ? key : "(hidden)")
                        .orElse(null),
                waiter.since().toEpochMilli());
    }
}
