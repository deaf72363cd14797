package dev.troupe.testkit.time;

import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import java.time.Instant;
import java.util.TreeSet;

/** A time that moves only when it is told to, and the actions that are due at later times. Thread-safe. */
public final class Timetable implements Clock {
    /** The date at which every manual clock and simulation starts. */
    public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private record Entry(long dueNanos, long number, Runnable action) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return dueNanos != other.dueNanos
                    ? Long.compare(dueNanos, other.dueNanos)
                    : Long.compare(number, other.number);
        }
    }

    // Written under this.
    private final TreeSet<Entry> entries = new TreeSet<>();
    private long numbers;
    private volatile long nanos;

    /** Starts at {@link #START}. */
    public Timetable() {}

    @Override
    public long nanoTime() {
        return nanos;
    }

    @Override
    public Instant now() {
        return START.plusNanos(nanos);
    }

    /** Returns the time after a delay, or {@link Target#FOREVER} if that cannot be counted. */
    public long after(long delayNanos) {
        long now = nanos;
        return now + Math.clamp(delayNanos, 0, Target.FOREVER - now);
    }

    @Override
    public synchronized Alarm schedule(long delayNanos, Runnable action) {
        var entry = new Entry(after(delayNanos), numbers++, action);
        if (entry.dueNanos() != Target.FOREVER) {
            entries.add(entry);
        }
        return () -> remove(entry);
    }

    private synchronized void remove(Entry entry) {
        entries.remove(entry);
    }

    /** Moves to the earliest action that is due by {@code limitNanos} and runs it. Returns false if there is none. */
    public boolean runNext(long limitNanos) {
        Entry next;
        synchronized (this) {
            if (entries.isEmpty() || entries.first().dueNanos() > limitNanos) {
                return false;
            }
            next = entries.removeFirst();
            moveTo(next.dueNanos());
        }
        next.action().run();
        return true;
    }

    /** Moves forward, and runs nothing. */
    public synchronized void moveTo(long timeNanos) {
        nanos = Math.max(nanos, timeNanos);
    }
}
