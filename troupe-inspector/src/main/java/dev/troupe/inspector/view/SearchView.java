package dev.troupe.inspector.view;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.inspector.watch.CrashLog;
import dev.troupe.inspector.watch.Pacing;
import dev.troupe.inspector.watch.Sample;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What there is of a trace, or at the paths and ids that match some text.
 *
 * @param traceId the trace, or the start of its id
 * @param stored the entities and runs in the store whose id starts with the text, a few of each type
 * @param storeError why the store could not be searched
 * @param restMillis how long the page should wait before it asks again, since a search may visit every actor
 */
record SearchView(
        @Nullable String traceId,
        Paged<Rows.Actor> actors,
        List<StoredEntityView.Match> stored,
        @Nullable String storeError,
        List<Rows.Turn> turns,
        Paged<Rows.Crash> crashes,
        Paged<Rows.Letter> deadLetters,
        long restMillis) {
    private static final int TURNS = 200;
    private static final int FAILURES = 20;

    static SearchView of(ViewContext context, RequestParameters query) {
        long start = System.nanoTime();
        String text = query.get("q").strip();
        String id = Trace.parse(text)
                .map(Trace::id)
                .orElse(text.matches("\\p{XDigit}{8,32}") ? text.toLowerCase(Locale.ROOT) : null);
        Predicate<String> inTrace = trace -> id != null && trace.startsWith(id);
        List<LocalActor<?>> found = List.copyOf(actors(context.systemRuntime, text));
        Paged<Rows.Actor> actors = Paged.of(found, query.number("after"), Paged.SIZE, Rows.Actor::of);
        long restMillis = Pacing.restAfter(System.nanoTime() - start) / 1_000_000;
        List<StoredEntityView.Match> stored = List.of();
        String storeError = null;
        try {
            if (context.hasStore()) {
                stored = context.readStore(() -> StoredEntityView.search(context, text));
            }
        } catch (RequestRefusedException e) {
            storeError = e.getMessage();
        }
        List<CrashLog.Crash> crashes = context.watch.crashes().latest().stream()
                .filter(crash -> inTrace.test(crash.trace().id()) || contains(crash.path(), text))
                .toList();
        List<DeadLetter> letters = context.systemRuntime.mailContext().deadLetters().recent().reversed().stream()
                .filter(letter -> inTrace.test(letter.traceId()) || contains(letter.target(), text))
                .toList();
        return new SearchView(
                id,
                new Paged<>(actors.items(), actors.total(), found.size() >= Paged.MOST_COUNTED, actors.next()),
                stored,
                storeError,
                id == null ? List.of() : turns(context, inTrace, crashes),
                Paged.of(crashes, query.number("crashes"), FAILURES, context::row),
                Paged.of(
                        letters, query.number("letters"), FAILURES, letter -> Rows.Letter.of(letter, context.contents)),
                restMillis);
    }

    /** Returns the sampled and the running turns, and those kept with a crash for actors that have neither. */
    private static List<Rows.Turn> turns(ViewContext context, Predicate<String> inTrace, List<CrashLog.Crash> crashes) {
        Predicate<Sample> wanted =
                sample -> sample.trace() != null && inTrace.test(sample.trace().id());
        Stream<Rows.Turn> running = context.running.stream()
                .filter(each -> wanted.test(each.turn()))
                .limit(TURNS)
                .map(context::row);
        List<Rows.Turn> seen =
                Stream.concat(running, context.turns(wanted, TURNS).stream()).toList();
        Stream<Rows.Turn> kept = crashes.stream()
                .filter(crash -> inTrace.test(crash.trace().id()))
                .flatMap(crash -> context.turnsOf(crash).stream())
                .filter(turn -> seen.stream().noneMatch(other -> other.path().equals(turn.path())));
        return Stream.concat(seen.stream(), kept)
                .sorted(Comparator.comparingDouble(Rows.Turn::at))
                .toList();
    }

    /** Returns as many as a page counts, exact matches first. It makes no path for an actor whose name differs. */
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
            return found.size() < Paged.MOST_COUNTED;
        };
        ActorGroup known = PathLookup.of(systemRuntime, parent).below();
        if (systemRuntime.root().equals(known)) { // the paths of entities continue "/user" too
            systemRuntime.families().stream()
                    .filter(type -> startsWith(type.path(), 0, text))
                    .forEach(type -> found.addAll(type.members((int) Paged.MOST_COUNTED)));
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
