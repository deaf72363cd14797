package dev.troupe.inspector.view;

import dev.troupe.inspector.watch.CrashLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of crashes, and one crash in full: the chosen one, or else the latest. */
record Crashes(
        List<Kind> kinds,
        Rows.@Nullable Crash crash,
        @Nullable String stackTrace,
        List<Rows.Crash> alike) {

    record Kind(String actorType, String exception, long count, Rows.Crash latest) {}

    static Crashes of(Scene scene, Query query) {
        String id = query.get("crash");
        Optional<CrashLog.Crash> chosen = scene.watch.crashes().latest().stream()
                .filter(crash -> id.isEmpty() || id.equals(Long.toString(crash.id())))
                .findFirst();
        List<CrashLog.Kind> kinds = scene.watch.crashes().kinds();
        return new Crashes(
                kinds.stream().map(Crashes::row).toList(),
                chosen.map(Rows.Crash::of).orElse(null),
                chosen.map(crash -> Text.stackTrace(crash.cause())).orElse(null),
                kinds.stream()
                        .filter(kind -> chosen.filter(kind.latest()::contains).isPresent())
                        .flatMap(kind -> kind.latest().stream())
                        .map(Rows.Crash::of)
                        .toList());
    }

    private static Kind row(CrashLog.Kind kind) {
        CrashLog.Crash latest = kind.latest().getFirst();
        return new Kind(
                Text.type(kind.actorType()), Text.type(latest.cause().getClass()), kind.count(), Rows.Crash.of(latest));
    }
}
