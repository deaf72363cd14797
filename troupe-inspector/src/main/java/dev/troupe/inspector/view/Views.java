package dev.troupe.inspector.view;

import dev.troupe.core.spi.Census;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.inspector.watch.SystemWatcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Finds a view by its name, and adds the totals that the page always shows. */
public final class Views {
    record Answer(Summary summary, Record view) {}

    /** The {@code parts} are the optional views that this system has something for. */
    record Summary(
            String system,
            long now,
            boolean contents,
            List<String> parts,
            long actors,
            long running,
            long waiting,
            long backlog,
            long handled,
            long crashes,
            long restarts,
            long deadLetters) {}

    private final SystemWatcher watch;
    private final Map<String, BiFunction<ViewContext, RequestParameters, Record>> views = new HashMap<>(Map.of(
            "overview", Overview::of,
            "actors", ActorsView::of,
            "waits", (context, _) -> WaitsView.of(context),
            "crashes", CrashesView::of,
            "dead-letters", DeadLettersView::of,
            "search", SearchView::of));
    private final Map<String, Predicate<SystemRuntime>> parts = new HashMap<>();

    /** Creates the views of a system. */
    public Views(SystemWatcher watch) {
        this.watch = watch;
        if (isPresent("dev.troupe.durable.Durable")) {
            views.put("stored-letters", (context, _) -> StoredDeadLettersView.of(context));
            parts.put("stored-letters", StoredDeadLettersView::areIn);
        }
        if (isPresent("dev.troupe.cluster.Cluster")) {
            views.put("cluster", (context, _) -> ClusterView.of(context));
            parts.put("cluster", ClusterView::areIn);
        }
        if (isPresent("dev.troupe.workflow.Workflows")) {
            views.put("workflows", new WorkflowsView()::view);
            parts.put("workflows", WorkflowsView::areIn);
        }
    }

    private static boolean isPresent(String className) {
        try {
            Class.forName(className, false, Views.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    /** Returns what a view shows now, if there is one of that name. */
    public Optional<Record> answer(String name, RequestParameters query) {
        return Optional.ofNullable(views.get(name)).map(view -> {
            var context = new ViewContext(watch);
            return new Answer(summary(context), view.apply(context, query));
        });
    }

    /** Returns as much of a failure as the page may show. */
    public String describe(Throwable failure) {
        return new ContentPolicy(watch.showsContents()).summary(failure);
    }

    private Summary summary(ViewContext context) {
        MailContext mailContext = context.systemRuntime.mailContext();
        Census census = context.recording.census();
        return new Summary(
                context.systemRuntime.name(),
                context.now.toEpochMilli(),
                watch.showsContents(),
                parts.entrySet().stream()
                        .filter(part -> part.getValue().test(context.systemRuntime))
                        .map(Map.Entry::getKey)
                        .toList(),
                census.actors(),
                context.running.size(),
                context.waiting().count(),
                census.backlog(),
                mailContext.handled(),
                context.systemRuntime.crashes(),
                context.systemRuntime.restarts(),
                mailContext.deadLetters().count());
    }
}
