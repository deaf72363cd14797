package dev.troupe.inspector.view;

import dev.troupe.inspector.watch.CrashLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of crashes, and one crash in full: the chosen one, or if none is chosen, the latest of the chosen kind.
 *
 * @param crash null if the chosen one is no longer kept
 * @param turns what was kept of the turns that led to it
 */
record CrashesView(
        List<Kind> kinds,
        Rows.@Nullable Crash crash,
        @Nullable String stackTrace,
        List<Rows.Turn> turns,
        List<Rows.Crash> alike) {

    record Kind(String actorType, String exception, long count, Rows.Crash latest) {}

    static CrashesView of(ViewContext context, RequestParameters query) {
        String id = query.get("crash");
        List<CrashLog.Crash> all = context.watch.crashes().latest();
        String kind = query.get("kind").isEmpty() && !all.isEmpty()
                ? Long.toString(all.getFirst().kind())
                : query.get("kind");
        List<CrashLog.Crash> alike = all.stream()
                .filter(crash -> kind.equals(Long.toString(crash.kind())))
                .toList();
        Optional<CrashLog.Crash> chosen = id.isEmpty()
                ? alike.stream().findFirst()
                : all.stream()
                        .filter(crash -> id.equals(Long.toString(crash.id())))
                        .findFirst();
        return new CrashesView(
                context.watch.crashes().kinds().stream()
                        .map(each -> row(each, context))
                        .toList(),
                chosen.map(context::row).orElse(null),
                chosen.map(crash -> context.contents.stackTrace(crash.cause())).orElse(null),
                chosen.map(context::turnsOf).orElse(List.of()),
                alike.stream().map(context::row).toList());
    }

    private static Kind row(CrashLog.Kind kind, ViewContext context) {
        CrashLog.Crash latest = kind.latest().getFirst();
        return new Kind(
                DisplayText.type(kind.actorType()),
                DisplayText.exception(latest.cause()),
                kind.count(),
                context.row(latest));
    }
}
