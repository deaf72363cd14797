package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.schedule.Stripes;
import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.trace.Trace;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The latest dead letters and the count of all. Each stripe of threads fills a page of its own, so two stripes
 * meet only once a page. A reader puts the letters in order by the time of their adding.
 */
final class RecentLetters {
    // I1: a page is a list from its newest entry back. It is open or filed, and moves only under the lock.
    // I2: of the pages that are filed after another, only the first of each stripe can hold an older letter than that
    //     one does. So when a page is dropped, at least KEPT later letters remain.

    private static final int KEPT = 1000;
    private static final int PAGE = 50;
    private static final Stripes STRIPES = new Stripes(8); // each one may hold two more pages in memory
    private static final int SLOTS_PER_STRIPE = 32; // 128 bytes, so that no two stripes share a cache line

    private final AtomicReferenceArray<@Nullable Entry> open =
            new AtomicReferenceArray<>(STRIPES.count() * SLOTS_PER_STRIPE);
    private final @Nullable Entry[] filed = new Entry[KEPT / PAGE + STRIPES.count()]; // a ring
    private long pagesFiled;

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

        // Set before it is added.
        private int number; // on its page, from 1
        private long addedNanos;
        private @Nullable Entry older;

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
        int slot = STRIPES.current() * SLOTS_PER_STRIPE;
        while (true) {
            Entry last = open.get(slot);
            if (last != null && last.number == PAGE) {
                file(slot, last);
                continue;
            }
            entry.older = last;
            entry.number = last == null ? 1 : last.number + 1;
            entry.addedNanos = System.nanoTime(); // the system's clock may stand still
            if (open.compareAndSet(slot, last, entry)) {
                return;
            }
        }
    }

    private synchronized void file(int slot, Entry page) {
        if (open.compareAndSet(slot, page, null)) {
            filed[(int) (pagesFiled++ % filed.length)] = page;
        }
    }

    synchronized long count() {
        long count = pagesFiled * PAGE;
        for (int slot = 0; slot < open.length(); slot += SLOTS_PER_STRIPE) {
            Entry last = open.get(slot);
            count += last == null ? 0 : last.number;
        }
        return count;
    }

    /** Returns the latest letters, oldest first. */
    List<DeadLetter> letters() {
        var entries = new ArrayDeque<Entry>();
        for (Entry page : pages().reversed()) {
            for (Entry entry = page; entry != null; entry = entry.older) {
                entries.addFirst(entry);
            }
        }
        return entries.stream()
                .sorted((a, b) -> Long.signum(a.addedNanos - b.addedNanos))
                .skip(Math.max(0, entries.size() - KEPT))
                .map(Entry::letter)
                .toList();
    }

    /** Returns the pages, those of each stripe in their order. */
    private synchronized List<@Nullable Entry> pages() {
        var pages = new ArrayList<@Nullable Entry>();
        for (int i = 0; i < filed.length; i++) {
            pages.add(filed[(int) ((pagesFiled + i) % filed.length)]);
        }
        for (int slot = 0; slot < open.length(); slot += SLOTS_PER_STRIPE) {
            pages.add(open.get(slot));
        }
        return pages;
    }
}
