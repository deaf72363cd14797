package dev.troupe.cluster.node;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.net.Transport;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The latest view, and the demand for a newer one. Any number of demands during one read cause one more read. */
final class LatestView implements ViewSource, Transport.Directory {
    private static final long SOONEST_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final AtomicLong begun = new AtomicLong();
    private volatile View current = View.EMPTY;
    private volatile boolean demanded;
    private volatile boolean closed;
    private volatile @Nullable Thread reader;
    private long done; // guarded by this

    @Override
    public View current() {
        return current;
    }

    @Override
    public long begun() {
        return begun.get();
    }

    @Override
    public void refresh() {
        if (!demanded) {
            demanded = true;
            LockSupport.unpark(reader);
        }
    }

    @Override
    public synchronized void refreshAndWait() {
        long stale = begun();
        refresh();
        long end = System.nanoTime() + LONGEST_WAIT_NANOS;
        try {
            for (long left = LONGEST_WAIT_NANOS; done <= stale && !closed && left > 0; left = end - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Blocks the reader until a read is wanted or the period is over. Returns false once there will be none. */
    boolean awaitDemand(long periodNanos) {
        reader = Thread.currentThread();
        holdOff(SOONEST_NANOS);
        if (!demanded && !closed) {
            LockSupport.parkNanos(periodNanos);
        }
        return !closed;
    }

    /** Blocks the reader, whatever the demand. */
    void holdOff(long nanos) {
        for (long end = System.nanoTime() + nanos, left = nanos; left > 0 && !closed; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    /** Returns the number of the read that starts now. */
    long begin() {
        demanded = false;
        return begun.incrementAndGet();
    }

    /** Publishes a view, and returns the one before it. */
    View replace(View view) {
        View before = current;
        current = view;
        return before;
    }

    /** The node has done all that a view asked of it. */
    synchronized void done(long number) {
        done = number;
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        LockSupport.unpark(reader);
        notifyAll();
    }
}
