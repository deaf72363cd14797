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

    /** One crash. Later ones have higher ids, and a kind goes by the id of its first. */
    public record Crash(long id, long kind, Instant at, String path, Trace trace, Throwable cause) {}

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
        Instant now = actor.mailContext().scheduler().clock().now();
        synchronized (this) {
            Run run = runs.computeIfAbsent(key, _ -> new Run());
            run.count++;
            long id = ++lastId;
            long kind = run.latest.isEmpty() ? id : run.latest.getFirst().kind();
            run.latest.addFirst(new Crash(id, kind, now, path, trace, cause));
            if (run.latest.size() > CRASHES_PER_KIND) {
                run.latest.removeLast();
            }
            if (runs.size() > KINDS) {
                runs.pollFirstEntry();
            }
        }
    }

    /** Returns the kinds, the last to have appeared first. */
    public synchronized List<Kind> kinds() {
        return runs.entrySet().stream()
                .sorted(Comparator.comparingLong(
                        entry -> -entry.getValue().latest.getFirst().kind()))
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
