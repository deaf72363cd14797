package dev.troupe.inspector.view;

import dev.troupe.core.spi.Census;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.inspector.watch.SystemWatcher;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Schedule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds a view by its name, and adds the totals that the page always shows. */
public final class Views {
    /**
     * What a request gets.
     *
     * @param view null if there is an error
     */
    public record Answer(
            int status,
            Record summary,
            @Nullable Record view,
            @Nullable String error) {}

    /**
     * The totals.
     *
     * @param parts the optional views that this system has something for
     * @param problems what only a restart cures
     * @param unhostedTypes the cluster's types that no node hosts
     * @param countedMillisAgo the age of the counts of actors and of their backlog
     * @param store null unless the system has a store
     */
    record Summary(
            String system,
            long now,
            boolean contents,
            boolean actions,
            List<String> parts,
            List<String> workflows,
            List<String> problems,
            List<String> unhostedTypes,
            long countedMillisAgo,
            long actors,
            long running,
            long waiting,
            long backlog,
            long handled,
            long crashes,
            long restarts,
            long deadLetters,
            @Nullable StoreSummary store) {}

    private final SystemWatcher watch;
    private final boolean actions;
    private final @Nullable StoreReads storeReads;
    private final Map<String, BiFunction<ViewContext, RequestParameters, Record>> views = new HashMap<>(Map.of(
            "overview", Overview::of,
            "actors", ActorsView::of,
            "waits", WaitsView::of,
            "crashes", CrashesView::of,
            "dead-letters", DeadLettersView::of,
            "search", SearchView::of));
    private final Map<String, Predicate<SystemRuntime>> parts = new HashMap<>();

    /** Creates the views of a system. */
    public Views(SystemWatcher watch, boolean actions) {
        this.watch = watch;
        this.actions = actions;
        storeReads = isPresent("dev.troupe.durable.Durable") ? new StoreReads(watch.systemRuntime()) : null;
        if (storeReads != null) {
            addStored(
                    "stored-letters",
                    StoredDeadLettersView::of,
                    system -> !StoredTypes.all(system).isEmpty());
            addStored(
                    "stored-mail",
                    StoredMailView::of,
                    system -> !StoredTypes.all(system).isEmpty());
            addStored(
                    "projections",
                    (context, _) -> ProjectionsView.of(context),
                    system -> !StoredTypes.projections(system).isEmpty());
        }
        if (isPresent("dev.troupe.cluster.Cluster")) {
            views.put("cluster", ClusterView::of);
            parts.put("cluster", ClusterView::areIn);
        }
        if (isPresent("dev.troupe.workflow.Workflows")) {
            addStored(
                    "workflows",
                    new WorkflowsView()::view,
                    system -> !WorkflowsView.names(system).isEmpty());
            addStored(
                    "schedules",
                    (context, _) -> SchedulesView.of(context),
                    system -> !Schedule.registered(system.system()).isEmpty());
            addStored(
                    "limits",
                    LimitsView::of,
                    system -> !Limiter.registered(system.system()).isEmpty());
        }
    }

    private void addStored(
            String name, BiFunction<ViewContext, RequestParameters, Record> view, Predicate<SystemRuntime> hasAny) {
        views.put(name, (context, query) -> context.readStore(() -> view.apply(context, query)));
        parts.put(name, hasAny);
    }

    /** Returns whether an optional module's class is there. */
    public static boolean isPresent(String className) {
        try {
            Class.forName(className, false, Views.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }

    /** Returns what a view shows now. If it cannot be shown, the answer still has the totals. */
    public Answer answer(String name, RequestParameters query) {
        var view = views.get(name);
        if (view == null) {
            throw new RequestRefusedException(404, "This system has no such view.");
        }
        var context = new ViewContext(watch, storeReads);
        try {
            return new Answer(200, summary(context), view.apply(context, query), null);
        } catch (RequestRefusedException e) {
            return new Answer(e.status(), summary(context), null, e.getMessage());
        }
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
                actions,
                parts.entrySet().stream()
                        .filter(part -> part.getValue().test(context.systemRuntime))
                        .map(Map.Entry::getKey)
                        .toList(),
                parts.containsKey("workflows") ? WorkflowsView.names(context.systemRuntime) : List.of(),
                context.systemRuntime.system().livenessProblems(),
                parts.containsKey("cluster") ? ClusterView.unhosted(context.systemRuntime) : List.of(),
                context.recording.censusAgeNanos() / 1_000_000,
                census.actors(),
                context.running.size(),
                context.waiting().count(),
                census.backlog(),
                mailContext.handled(),
                context.systemRuntime.crashes(),
                context.systemRuntime.restarts(),
                mailContext.deadLetters().count(),
                context.hasStore() ? context.store() : null);
    }
}
