package dev.troupe.core.schedule;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Instant;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Real time, with alarms on one platform thread. Alarms set after {@link #close} never ring. */
final class SystemClock implements Clock {
    private static final Logger log = LoggerFactory.getLogger(SystemClock.class);

    private final ScheduledThreadPoolExecutor alarms;

    SystemClock(Threads threads) {
        alarms = new ScheduledThreadPoolExecutor(
                1, work -> threads.platform("clock", true, work), new ThreadPoolExecutor.DiscardPolicy());
        alarms.setRemoveOnCancelPolicy(true);
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public Alarm schedule(long delayNanos, Runnable action) {
        ScheduledFuture<?> alarm = alarms.schedule(() -> ring(action), delayNanos, NANOSECONDS);
        return () -> alarm.cancel(false);
    }

    private static void ring(Runnable action) {
        try {
            action.run();
        } catch (Throwable e) {
            log.error("An alarm failed", e);
        }
    }

    void close() {
        alarms.shutdownNow();
    }
}
