package dev.troupe.inspector.view;

import dev.troupe.inspector.watch.CrashLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kinds of crashes, and one crash in full: the chosen one while it is kept, or else the latest of its kind. */
record CrashesView(
        List<Kind> kinds,
        Rows.@Nullable Crash crash,
        @Nullable String stackTrace,
        List<Rows.Crash> alike) {

    record Kind(String actorType, String exception, long count, Rows.Crash latest) {}

    static CrashesView of(ViewContext context, RequestParameters query) {
        String kind = query.get("kind");
        String id = query.get("crash");
        List<CrashLog.Crash> wanted = context.watch.crashes().latest().stream()
                .filter(crash -> kind.isEmpty() || kind.equals(Long.toString(crash.kind())))
                .toList();
        Optional<CrashLog.Crash> chosen = wanted.stream()
                .filter(crash -> id.equals(Long.toString(crash.id())))
                .findFirst()
                .or(() -> wanted.stream().findFirst());
        return new CrashesView(
                context.watch.crashes().kinds().stream()
                        .map(each -> row(each, context))
                        .toList(),
                chosen.map(context::row).orElse(null),
                chosen.map(crash -> context.contents.stackTrace(crash.cause())).orElse(null),
                wanted.stream()
                        .filter(crash -> crash.kind() == chosen.orElseThrow().kind())
                        .map(context::row)
                        .toList());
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
