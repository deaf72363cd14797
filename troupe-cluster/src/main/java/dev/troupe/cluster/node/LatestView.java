package dev.troupe.cluster.node;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.net.Transport;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.Scheduler;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The latest view, and the demand for a newer one. Any number of demands during one read cause one more read. */
final class LatestView implements ViewSource, Transport.Directory {
    private static final long SOONEST_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final MailContext mailContext;
    private final Scheduler scheduler;
    private final AtomicLong begun = new AtomicLong();
    private final Queue<Thread> waiting = new ConcurrentLinkedQueue<>();
    private volatile boolean demanded;
    private volatile boolean closed;
    private final AtomicLong outdatedUpTo = new AtomicLong(); // the number of a view

    // Written by the coordinator.
    private volatile View current = View.EMPTY;
    private volatile long readAtNanos;
    private volatile long done;
    private volatile @Nullable Thread sleeper;

    LatestView(MailContext mailContext) {
        this.mailContext = mailContext;
        this.scheduler = mailContext.scheduler();
    }

    @Override
    public View current() {
        return current;
    }

    @Override
    public long begun() {
        return begun.get();
    }

    @Override
    public void expectChange() {
        outdatedUpTo.accumulateAndGet(begun(), Math::max);
        refresh();
    }

    @Override
    public boolean showsExpectedChanges() {
        return current.number() > outdatedUpTo.get();
    }

    @Override
    public void refresh() {
        if (!demanded) {
            demanded = true;
            wake();
        }
    }

    @Override
    public void refreshAndWait() {
        long stale = begun();
        waiting.add(Thread.currentThread());
        try {
            refresh();
            mailContext.await("the cluster's tables", LONGEST_WAIT_NANOS, () -> done > stale || closed);
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    /** Returns how long ago the latest view was read. */
    Duration age() {
        return Duration.ofNanos(now() - readAtNanos);
    }

    /** Blocks the coordinator until a read is wanted or the period is over, and for a moment in any case. */
    void awaitDemand(long periodNanos) {
        long start = now();
        sleeper = Thread.currentThread();
        for (long left; !closed && (left = (demanded ? SOONEST_NANOS : periodNanos) - (now() - start)) > 0; ) {
            scheduler.park(left);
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
        readAtNanos = now();
        current = view;
        return before;
    }

    /** The node has done all that a view asked of it. */
    void done(long number) {
        done = number;
        waiting.forEach(mailContext::unpark);
    }

    void close() {
        closed = true;
        wake();
        waiting.forEach(mailContext::unpark);
    }

    private void wake() {
        Thread coordinator = sleeper;
        if (coordinator != null) {
            scheduler.unpark(coordinator);
        }
    }

    private long now() {
        return scheduler.timeouts().nanoTime();
    }
}
