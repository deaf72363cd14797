package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.inspector.watch.Pacing;
import dev.troupe.inspector.watch.Sample;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What there is of a trace, or at the paths that match some text.
 *
 * @param partial whether more actors match
 * @param restMillis how long the page should wait before it asks again, since a search may visit every actor
 */
record SearchView(
        @Nullable String traceId,
        List<Rows.Actor> actors,
        boolean partial,
        List<Rows.Turn> turns,
        List<Rows.Crash> crashes,
        List<Rows.Letter> deadLetters,
        long restMillis) {
    private static final int ACTORS = 50;
    private static final int TURNS = 200;
    private static final int FAILURES = 20;

    static SearchView of(ViewContext context, RequestParameters query) {
        long start = System.nanoTime();
        String text = query.get("q").strip();
        Trace trace = trace(text);
        String id = trace == null ? null : trace.id();
        Set<LocalActor<?>> found = actors(context.systemRuntime, text);
        return new SearchView(
                id,
                found.stream().limit(ACTORS).map(Rows.Actor::of).toList(),
                found.size() > ACTORS,
                trace == null ? List.of() : turns(context, trace),
                context.crashes(crash -> crash.trace().id().equals(id) || contains(crash.path(), text), FAILURES),
                context.deadLetters(letter -> letter.traceId().equals(id) || contains(letter.target(), text), FAILURES),
                Pacing.restAfter(System.nanoTime() - start) / 1_000_000);
    }

    private static @Nullable Trace trace(String text) {
        return Trace.parse(text).orElse(null);
    }

    private static List<Rows.Turn> turns(ViewContext context, Trace trace) {
        Predicate<Sample> inTrace = sample -> sample.trace() != null
                && sample.trace().high() == trace.high()
                && sample.trace().low() == trace.low();
        Stream<Rows.Turn> running = context.running.stream()
                .filter(each -> inTrace.test(each.turn()))
                .limit(TURNS)
                .map(context::row);
        return Stream.concat(running, context.turns(inTrace, TURNS).stream())
                .sorted(Comparator.comparingDouble(Rows.Turn::at))
                .toList();
    }

    /** Returns up to one more than are shown, exact matches first. It makes no path for an actor whose name differs. */
    private static Set<LocalActor<?>> actors(SystemRuntime systemRuntime, String text) {
        int slash = text.lastIndexOf('/');
        String parent = text.substring(0, Math.max(0, slash));
        String name = PathLookup.name(text.substring(slash + 1));
        var found = new LinkedHashSet<LocalActor<?>>();
        Stream.concat(
                        Stream.of(text, "/user/" + text),
                        systemRuntime.families().stream().map(top -> top.path() + "/" + text))
                .flatMap(path ->
                        Stream.ofNullable(PathLookup.of(systemRuntime, path).actor()))
                .forEach(found::add);
        Predicate<LocalActor<?>> collect = actor -> {
            boolean matches = isNamedLike(actor, text)
                    || (slash >= 0
                            && startsWith(actor.name(), 0, name)
                            && parentPath(actor).endsWith(parent));
            if (matches && !actor.isRetired()) {
                found.add(actor);
            }
            return found.size() <= ACTORS;
        };
        ActorGroup known = PathLookup.of(systemRuntime, parent).below();
        if (systemRuntime.root().equals(known)) { // the paths of entities continue "/user" too
            systemRuntime.families().stream()
                    .filter(type -> startsWith(type.path(), 0, text))
                    .forEach(type -> found.addAll(type.members(ACTORS + 1)));
        }
        if (known != null) {
            known.visit(collect);
        } else {
            systemRuntime.visit(collect);
        }
        return found;
    }

    private static String parentPath(LocalActor<?> actor) {
        String path = actor.path();
        return path.substring(0, path.lastIndexOf('/'));
    }

    private static boolean isNamedLike(LocalActor<?> actor, String part) {
        return contains(actor.name(), part) || (actor.typeKey() instanceof String type && contains(type, part));
    }

    private static boolean startsWith(String whole, int at, String part) {
        return whole.regionMatches(true, at, part, 0, part.length());
    }

    private static boolean contains(String whole, String part) {
        for (int at = 0; at + part.length() <= whole.length(); at++) {
            if (startsWith(whole, at, part)) {
                return true;
            }
        }
        return false;
    }
}
