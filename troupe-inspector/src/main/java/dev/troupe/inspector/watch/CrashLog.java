package dev.troupe.inspector.watch;

import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The latest crashes of each kind, so that a storm of one kind does not push out a rare one. */
public final class CrashLog implements Observer {
    private static final int TURNS_SEARCHED = 256;
    private static final int TURNS_KEPT = 8;
    private static final int KINDS = 50;
    private static final int CRASHES_PER_KIND = 20;

    /** One crash. Ids rise with time, and a kind is identified by the id of its first crash. The cause is a copy, without the exception's fields or any long text. */
    public record Crash(
            long id, long kind, Instant at, String path, Trace trace, Throwable cause, List<LeadingTurn> turns) {}

    /** A turn that led to a crash: the one that threw, or one that was waiting for it, as an asker does. */
    public record LeadingTurn(String path, Class<?> messageType) {}

    /** The crashes of one type of actor with one class of exception, newest first. */
    public record Kind(Object actorType, long count, List<Crash> latest) {}

    private record Key(Object actorType, Class<?> exception) {}

    private static final class Group {
        final Deque<Crash> latest = new ArrayDeque<>();
        long count;
    }

    // Guarded by this.
    private final LinkedHashMap<Key, Group> groups = new LinkedHashMap<>(KINDS, 0.75f, true);
    private long lastId;

    @Override
    public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
        var key = new Key(actor.typeKey(), cause.getClass());
        String path = actor.path();
        Instant now = actor.mailContext().scheduler().clock().now();
        Throwable copy = Redacted.clipped(cause);
        List<LeadingTurn> turns = turnsLeadingTo(actor, trace);
        synchronized (this) {
            Group group = groups.computeIfAbsent(key, _ -> new Group());
            group.count++;
            long id = ++lastId;
            long kind = group.latest.isEmpty() ? id : group.latest.getFirst().kind();
            group.latest.addFirst(new Crash(id, kind, now, path, trace, copy, turns));
            if (group.latest.size() > CRASHES_PER_KIND) {
                group.latest.removeLast();
            }
            if (groups.size() > KINDS) {
                groups.pollFirstEntry();
            }
        }
    }

    /** Finds the trace's turns that are still running, which costs messages nothing. Those that wait come first. */
    private static List<LeadingTurn> turnsLeadingTo(LocalActor<?> crashed, Trace trace) {
        return Stream.concat(
                        Stream.of(ThreadContext.current()),
                        StreamSupport.stream(crashed.mailContext().turns().spliterator(), false)
                                .limit(TURNS_SEARCHED))
                .flatMap(turn -> Stream.ofNullable(turn.envelope()))
                .distinct()
                .filter(turn ->
                        turn.hasMessage() && (turn.receiver().equals(crashed) || isIn(trace, turn.traceIfAny())))
                .limit(TURNS_KEPT)
                .map(turn ->
                        new LeadingTurn(turn.receiver().path(), turn.payload().getClass()))
                .toList()
                .reversed();
    }

    private static boolean isIn(Trace trace, @Nullable Trace other) {
        return other != null && other.high() == trace.high() && other.low() == trace.low();
    }

    /** Returns the kinds, the last to have appeared first. */
    public synchronized List<Kind> kinds() {
        return groups.entrySet().stream()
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
