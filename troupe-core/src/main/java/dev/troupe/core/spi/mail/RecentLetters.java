package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.trace.Trace;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The latest dead letters and the count of all. They form a list from the newest back, so that one compare-and-set adds
 * and counts a letter; a lock took a quarter of the time of actors that crash side by side.
 */
final class RecentLetters {
    // I1: entries are numbered from 1, and one whose number is a multiple of STEP is a mark.
    // I2: whoever adds a mark cuts the list at the mark KEPT before it, so at most KEPT + STEP letters are held. Only a
    //     reader that later letters overtake can meet a cut, and then it returns fewer.

    private static final int KEPT = 1000;
    private static final int STEP = 50;

    private final AtomicReference<@Nullable Entry> newest = new AtomicReference<>();

    /**
     * A letter without the text of its trace, which is costly and seldom read. It keeps a message or a cause alive only
     * if that is small. A large one lasts until the next collection, and one of unknown size until memory runs short.
     */
    static final class Entry {
        private static final int LONGEST_TARGET = 2048;

        /**
         * The size of the message and the cause together, or over {@link Footprint#SMALL_BYTES} if either is not kept.
         */
        final long bytes;

        private final String target;
        private final Object message; // or a Loose one
        private final DeadLetter.Reason reason;
        private final Trace trace;
        private final @Nullable Object cause; // or a Loose one
        private final Instant at;

        // Set before it is added. After that the links are only cleared.
        private long number;
        private @Nullable Entry older;
        private @Nullable Entry olderMark;

        private record Loose(Reference<Object> original, Object substitute) {}

        Entry(
                Object message,
                String target,
                DeadLetter.Reason reason,
                Trace trace,
                @Nullable Throwable cause,
                Instant at) {
            int messageBytes = Footprint.of(message);
            int causeBytes = cause == null ? 0 : Footprint.of(cause);
            bytes = (long) messageBytes + causeBytes;
            this.message = messageBytes <= Footprint.SMALL_BYTES
                    ? message
                    : loose(message, messageBytes, new DeadLetter.Omitted(message.getClass()));
            this.cause = cause == null || causeBytes <= Footprint.SMALL_BYTES
                    ? cause
                    : loose(cause, causeBytes, Redacted.clipped(cause));
            this.target = target.length() <= LONGEST_TARGET ? target : target.substring(0, LONGEST_TARGET) + "...";
            this.reason = reason;
            this.trace = trace;
            this.at = at;
        }

        private static Loose loose(Object value, int bytes, Object substitute) {
            return new Loose(
                    bytes == Footprint.LARGE ? new WeakReference<>(value) : new SoftReference<>(value), substitute);
        }

        private static Object open(Object kept) {
            return kept instanceof Loose loose
                    ? Objects.requireNonNullElse(loose.original().get(), loose.substitute())
                    : kept;
        }

        DeadLetter letter() {
            return new DeadLetter(
                    open(message), target, reason, trace.id(), cause == null ? null : (Throwable) open(cause), at);
        }
    }

    void add(Entry entry) {
        Entry last;
        do {
            last = newest.get();
            entry.older = last;
            entry.number = last == null ? 1 : last.number + 1;
            entry.olderMark = last == null || last.number % STEP == 0 ? last : last.olderMark;
        } while (!newest.compareAndSet(last, entry));
        if (entry.number % STEP == 0) {
            cutBehind(entry);
        }
    }

    private static void cutBehind(Entry mark) {
        Entry end = mark;
        for (int steps = 0; steps < KEPT / STEP && end != null; steps++) {
            end = end.olderMark;
        }
        if (end != null) {
            end.older = null;
            end.olderMark = null;
        }
    }

    long count() {
        Entry last = newest.get();
        return last == null ? 0 : last.number;
    }

    /** Returns the latest letters, oldest first. */
    List<DeadLetter> letters() {
        var entries = new ArrayDeque<Entry>();
        for (Entry entry = newest.get(); entry != null && entries.size() < KEPT; entry = entry.older) {
            entries.addFirst(entry);
        }
        return entries.stream().map(Entry::letter).toList();
    }
}
