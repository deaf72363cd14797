package dev.troupe.core.spi.thread;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call into user code outside any turn. If it lasts longer than the system's {@code stuckAfter}, the watchdog logs it
 * once with its stack, as it does for a turn. Close it when the call returns. It reads no clock.
 */
public final class WatchedCall implements AutoCloseable {
    private final Runnable onClose;
    private final Supplier<String> name;
    private final Thread thread = Thread.currentThread();
    private volatile int number; // of the running call in a series; written by the calling thread

    // Written by the watchdog.
    private int seenNumber = -1;
    private long seenAtNanos;
    private volatile @Nullable Overdue overdue;

    private record Overdue(int number, long nanos) {}

    /** Begins a call on this thread. The action takes it off the watchdog's list. */
    public WatchedCall(Supplier<String> name, Runnable onClose) {
        this.name = name;
        this.onClose = onClose;
    }

    /** Notes that the call has returned and the next of a series begins. It is far cheaper than watching each anew. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    public void next() {
        number++;
    }

    /** Returns how long the running call has lasted, if the watchdog has found it stuck. Any thread may ask. */
    public Optional<Duration> stuckFor() {
        Overdue found = overdue;
        return found == null || found.number() != number
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(found.nanos()));
    }

    /** For the watchdog: looks at the call, and returns whether this look is the first to find it over the limit. */
    public boolean becameStuck(long nowNanos, long limitNanos) {
        int running = number;
        if (running != seenNumber) {
            seenNumber = running;
            seenAtNanos = nowNanos;
            overdue = null;
        }
        if (nowNanos - seenAtNanos < limitNanos) {
            return false;
        }
        boolean first = overdue == null;
        overdue = new Overdue(running, nowNanos - seenAtNanos);
        return first;
    }

    /** Returns the thread that makes the call. */
    public Thread thread() {
        return thread;
    }

    @Override
    public void close() {
        next();
        onClose.run();
    }

    @Override
    public String toString() {
        return name.get();
    }
}
