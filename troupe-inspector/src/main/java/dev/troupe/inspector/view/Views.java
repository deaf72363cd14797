package dev.troupe.inspector.view;

import dev.troupe.core.cell.SystemRuntime;
import dev.troupe.core.mail.MailContext;
import dev.troupe.inspector.watch.ActorCensus;
import dev.troupe.inspector.watch.Watch;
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

    private final Watch watch;
    private final Map<String, BiFunction<Scene, RequestParameters, Record>> views = new HashMap<>(Map.of(
            "overview", Overview::of,
            "actors", Tree::of,
            "waits", (scene, _) -> Waits.of(scene),
            "crashes", Crashes::of,
            "dead-letters", DeadLettersView::of,
            "search", Search::of));
    private final Map<String, Predicate<SystemRuntime>> parts = new HashMap<>();

    /** Creates the views of a system. */
    public Views(Watch watch) {
        this.watch = watch;
        if (isPresent("dev.troupe.durable.Durable")) {
            views.put("stored-letters", (scene, _) -> StoredLetters.of(scene));
            parts.put("stored-letters", StoredLetters::areIn);
        }
        if (isPresent("dev.troupe.cluster.Cluster")) {
            views.put("cluster", (scene, _) -> NodesView.of(scene));
            parts.put("cluster", NodesView::areIn);
        }
        if (isPresent("dev.troupe.workflow.Workflows")) {
            views.put("workflows", new Runs()::view);
            parts.put("workflows", Runs::areIn);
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
            var scene = new Scene(watch);
            return new Answer(summary(scene), view.apply(scene, query));
        });
    }

    /** Returns as much of a failure as the page may show. */
    public String describe(Throwable failure) {
        return new Contents(watch.showsContents()).summary(failure);
    }

    private Summary summary(Scene scene) {
        MailContext mailContext = scene.systemRuntime.mailContext();
        ActorCensus census = scene.recording.census();
        return new Summary(
                scene.systemRuntime.name(),
                scene.now.toEpochMilli(),
                watch.showsContents(),
                parts.entrySet().stream()
                        .filter(part -> part.getValue().test(scene.systemRuntime))
                        .map(Map.Entry::getKey)
                        .toList(),
                census.actors(),
                scene.running.size(),
                scene.waiting().count(),
                census.backlog(),
                mailContext.handled(),
                scene.systemRuntime.crashes(),
                scene.systemRuntime.restarts(),
                mailContext.deadLetters().count());
    }
}
