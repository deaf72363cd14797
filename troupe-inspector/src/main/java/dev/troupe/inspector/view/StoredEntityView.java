package dev.troupe.inspector.view;

import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.TypeInspection;
import dev.troupe.inspector.watch.MessageText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the store has of one entity, live or not. This class is loaded only if {@code troupe-durable} is there.
 *
 * @param mail how many stored messages wait, counted up to {@link #MOST_MAIL}
 * @param state null unless contents are shown
 * @param history newest first; null unless contents are shown
 * @param problem why the state or the history could not be read
 */
record StoredEntityView(
        String type,
        String id,
        long events,
        long mail,
        long deadLetters,
        @Nullable Long nextTimerAt,
        @Nullable String state,
        @Nullable Paged<Event> history,
        @Nullable String problem) {
    static final long MOST_MAIL = 100_000;

    private static final long STATE_BYTES = 4 << 20;
    private static final int STATE_LENGTH = 20_000;
    private static final int EVENTS = 20;
    private static final int MATCHES_PER_TYPE = 10;

    record Event(long seq, long at, Rows.Message event) {}

    /** An entity that a search has found. */
    record Match(String type, String id, String path) {}

    /** Returns the durable type whose entity a path names. It does not read the store. */
    private static Optional<HostedType> typeOf(ViewContext context, String path) {
        String[] segments = path.split("/", -1);
        return StoredTypes.all(context.systemRuntime).stream()
                .filter(type ->
                        segments.length == 4 && !segments[3].isEmpty() && path.startsWith("/user/" + type.name() + "/"))
                .findFirst();
    }

    static boolean isDurable(ViewContext context, String path) {
        return typeOf(context, path).isPresent();
    }

    static StoredEntityView of(ViewContext context, String path, long skippedEvents) {
        HostedType type = typeOf(context, path).orElseThrow();
        String id = PathLookup.name(path.substring(path.lastIndexOf('/') + 1));
        TypeInspection stored = type.inspection();
        TypeInspection.StoredEntity found = stored.find(id);
        long events = found == null ? 0 : found.events();
        String state = null;
        Paged<Event> history = null;
        String problem = null;
        try {
            if (context.contents.shown() && events > 0) {
                history = history(context, type, id, events, skippedEvents);
                Object value = stored.state(id, STATE_BYTES);
                state = value == null ? "(too large to load here)" : MessageText.print(value, STATE_LENGTH);
            }
        } catch (RuntimeException e) {
            problem = context.contents.summary(e);
        }
        return new StoredEntityView(
                type.name(),
                id,
                events,
                stored.countMail(id, MOST_MAIL),
                stored.countDeadLetters(id, MOST_MAIL),
                found == null || found.firstTimerMillis() == 0 ? null : found.firstTimerMillis(),
                state,
                history,
                problem);
    }

    /** It reads the events singly, as each may be large. A state actor has only its latest. */
    private static Paged<Event> history(ViewContext context, HostedType type, String id, long events, long skipped) {
        var rows = new ArrayList<Event>();
        long seq = events - skipped;
        for (; seq > 0 && rows.size() < EVENTS; seq--) {
            var found = type.entities().history(id, Object.class, seq - 1, 1);
            if (found.isEmpty() || found.getFirst().seq() != seq) {
                return new Paged<>(rows, skipped + rows.size(), false, null);
            }
            var event = found.getFirst();
            rows.add(new Event(seq, event.at().toEpochMilli(), context.contents.message(event.event())));
        }
        return new Paged<>(rows, events, false, seq > 0 ? Long.toString(skipped + EVENTS) : null);
    }

    /** Finds the stored entities whose id starts with the text, which may be a path. It gives a few of each type. */
    static List<Match> search(ViewContext context, String text) {
        var matches = new ArrayList<Match>();
        for (HostedType type : StoredTypes.all(context.systemRuntime)) {
            String local = text.replaceFirst("^/user/", "");
            String prefix = local.startsWith(type.name() + "/")
                    ? PathLookup.name(local.substring(type.name().length() + 1))
                    : text;
            var ids = new ArrayList<String>();
            if (!prefix.isEmpty() && type.inspection().find(prefix) != null) {
                ids.add(prefix);
            }
            ids.addAll(type.entities().ids(prefix, MATCHES_PER_TYPE - ids.size()));
            ids.stream()
                    .filter(id -> id.startsWith(prefix))
                    .forEach(id -> matches.add(new Match(type.name(), id, StoredTypes.path(type.name(), id))));
        }
        return matches;
    }
}
