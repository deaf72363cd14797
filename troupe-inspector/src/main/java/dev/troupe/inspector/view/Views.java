package dev.troupe.inspector.view;

import dev.troupe.core.mail.Post;
import dev.troupe.inspector.watch.Census;
import dev.troupe.inspector.watch.Watch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Finds a view by its name, and adds the totals that the page always shows. */
public final class Views {
    private static final Map<String, BiFunction<Scene, Query, Record>> VIEWS = Map.of(
            "overview", Overview::of,
            "actors", Tree::of,
            "waits", (scene, _) -> Waits.of(scene),
            "crashes", Crashes::of,
            "dead-letters", Letters::of,
            "search", Search::of);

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

    /** Creates the views of a system. */
    public Views(Watch watch) {
        this.watch = watch;
    }

    /** Returns what a view shows now, if there is one of that name. */
    public Optional<Record> answer(String name, Query query) {
        return Optional.ofNullable(VIEWS.get(name)).map(view -> {
            var scene = new Scene(watch);
            return new Answer(summary(scene), view.apply(scene, query));
        });
    }

    private Summary summary(Scene scene) {
        Post post = scene.stage.post();
        Census census = scene.recording.census();
        return new Summary(
                scene.stage.name(),
                scene.now.toEpochMilli(),
                watch.showsContents(),
                List.of(),
                census.actors(),
                scene.running.size(),
                scene.waiting().count(),
                census.backlog(),
                post.handled(),
                scene.stage.crashes(),
                scene.stage.restarts(),
                post.deadLetters().count());
    }
}
