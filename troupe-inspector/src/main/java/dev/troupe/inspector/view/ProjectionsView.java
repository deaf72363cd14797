package dev.troupe.inspector.view;

import dev.troupe.durable.Projection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The projections that this node has registered. This class is loaded only if {@code troupe-durable} is there. */
record ProjectionsView(List<Line> projections) {
    /** The {@code stalledAt} token names the event for the action that skips it. */
    record Line(
            String name,
            Projection.State state,
            long handled,
            long lagMillis,
            @Nullable String runner,
            @Nullable String problem,
            @Nullable String stalledAt) {}

    static ProjectionsView of(ViewContext context) {
        return new ProjectionsView(StoredTypes.projections(context.systemRuntime).stream()
                .map(projection -> line(projection.name(), projection.status(), context.contents))
                .toList());
    }

    private static Line line(String name, Projection.Status status, ContentPolicy contents) {
        return new Line(
                name,
                status.state(),
                status.handled(),
                status.lag().toMillis(),
                status.runner().orElse(null),
                status.problem().map(contents::explained).orElse(null),
                status.stalledAt().orElse(null));
    }
}
