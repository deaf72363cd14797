package dev.troupe.inspector.watch;

import dev.troupe.core.mail.Mailbox;
import dev.troupe.core.mail.Observer;
import dev.troupe.core.mail.Trace;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;

/** The latest crashes of each kind, so that a storm of one kind does not push out a rare one. */
public final class CrashLog implements Observer {
    private static final int KINDS = 50;
    private static final int CRASHES_PER_KIND = 20;

    /** One crash. Later ones have higher ids. */
    public record Crash(long id, Instant at, String path, Trace trace, Throwable cause) {}

    /** The crashes of one type of actor with one class of exception, newest first. */
    public record Kind(Object actorType, long count, List<Crash> latest) {}

    private record Key(Object actorType, Class<?> exception) {}

    private static final class Run {
        final Deque<Crash> latest = new ArrayDeque<>();
        long count;
    }

    // Guarded by this.
    private final LinkedHashMap<Key, Run> runs = new LinkedHashMap<>(KINDS, 0.75f, true);
    private long lastId;

    @Override
    public void crashed(Mailbox<?> actor, Throwable cause, Trace trace) {
        var key = new Key(actor.typeKey(), cause.getClass());
        String path = actor.path();
        Instant now = actor.post().scheduler().clock().now();
        synchronized (this) {
            Run run = runs.computeIfAbsent(key, _ -> new Run());
            run.count++;
            run.latest.addFirst(new Crash(++lastId, now, path, trace, cause));
            if (run.latest.size() > CRASHES_PER_KIND) {
                run.latest.removeLast();
            }
            if (runs.size() > KINDS) {
                runs.pollFirstEntry();
            }
        }
    }

    /** Returns the kinds, in an order that further crashes of them do not change. */
    public synchronized List<Kind> kinds() {
        return runs.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
                .map(entry -> new Kind(
                        entry.getKey().actorType(), entry.getValue().count, List.copyOf(entry.getValue().latest)))
                .toList();
    }

    /** Returns all that it has kept, newest first. */
    public List<Crash> latest() {
        return kinds().stream()
                .flatMap(kind -> kind.latest().stream())
                .sorted(Comparator.comparingLong(Crash::id).reversed())
                .toList();
    }
}
