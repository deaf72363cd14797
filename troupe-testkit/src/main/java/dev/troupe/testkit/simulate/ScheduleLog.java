package dev.troupe.testkit.simulate;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Observer;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The latest events of a schedule. Most schedules pass, so the text is made only when somebody asks for it. */
public final class ScheduleLog implements Observer {
    private static final int EVENTS_KEPT = 500;
    private static final int LONGEST_TEXT = 200;
    private static final Pattern IDENTITY =
            Pattern.compile("(\\b[A-Z][\\w$]*;?)(/0x\\p{XDigit}+)?@\\p{XDigit}{1,8}(?![\\w.])");

    private record Event(long number, long nanos, Supplier<String> text) {}

    private final Clock clock;

    // Guarded by this.
    private final Deque<Event> events = new ArrayDeque<>();
    private final IdentityHashMap<Envelope, Object> senders = new IdentityHashMap<>();
    private long count;

    /** Creates an empty history. */
    public ScheduleLog(Clock clock) {
        this.clock = clock;
    }

    @Override
    public synchronized void sending(Target<?> target, Envelope envelope, ThreadContext context) {
        LocalActor<?> actor = context.actor();
        senders.put(envelope, actor != null ? actor : context.thread().getName());
    }

    @Override
    public synchronized void turnStarting(Envelope envelope, ThreadContext context) {
        Object sender = senders.remove(envelope);
        Object message = envelope.payload();
        LocalActor<?> actor = envelope.receiver();
        note(() -> actor + " gets " + show(message) + (sender == null ? "" : " from " + sender));
    }

    @Override
    public void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {
        note(() -> actor + " crashes with " + show(cause));
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        note(() -> letter.target() + " misses " + show(letter.message()) + ": " + letter.reason());
    }

    /** Adds an event. */
    public synchronized void note(Supplier<String> text) {
        if (events.size() == EVENTS_KEPT) {
            events.removeFirst();
        }
        events.addLast(new Event(++count, clock.nanoTime(), text));
    }

    /** Returns one line per event: its number, its virtual time in seconds, and what happened. */
    public synchronized List<String> lines() {
        return events.stream()
                .map(event -> String.format(
                        Locale.ROOT,
                        "%5d %12.6f s  %s",
                        event.number(),
                        event.nanos() / 1e9,
                        event.text().get()))
                .toList();
    }

    /** Leaves out what differs between two runs of one seed, or has changed since the event. */
    private static String show(Object value) {
        String text = IDENTITY.matcher(String.valueOf(value))
                .replaceAll("$1")
                .replace("Reply[done]", "Reply")
                .replace("Reply[open]", "Reply")
                .replace("\n", "\\n");
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    }
}
