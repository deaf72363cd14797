package dev.troupe.core.spi.thread;

import dev.troupe.Backoff;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * Paces the attempts at something that is expected to fail at times, such as a database call. It logs when the failures
 * begin and when they end. One thread uses it at a time.
 *
 * <p>{@link #call} is the whole loop. A caller that has a loop already, such as a {@link RuntimeLoop}, uses {@link
 * #pauseAfter} and {@link #succeeded}, and one that waits in its own way uses {@link #failed}.
 */
public final class Retry {
    private final Scheduler scheduler;
    private final Backoff backoff;
    private final Logger log;
    private final String what;
    private int failures;

    /**
     * Creates one that logs.
     *
     * @param what the work, as in "store commits" or "renew the lease"; it completes "Cannot ..."
     */
    public Retry(Scheduler scheduler, Backoff backoff, Logger log, String what) {
        this.scheduler = scheduler;
        this.backoff = backoff;
        this.log = log;
        this.what = what;
    }

    /** Creates one that logs nothing, for a caller that gets the last failure itself. */
    public Retry(Scheduler scheduler, Backoff backoff) {
        this(scheduler, backoff, NOPLogger.NOP_LOGGER, "");
    }

    /**
     * Makes attempts until one returns.
     *
     * @param isTransient whether a failure is worth another attempt
     * @param giveUp checked before each pause, and whenever the thread is unparked during one
     * @throws RuntimeException the last failure, if it is not transient, {@code giveUp} holds or the thread is
     *     interrupted
     */
    public <R extends @Nullable Object> R call(
            Supplier<R> attempt, Predicate<? super RuntimeException> isTransient, BooleanSupplier giveUp) {
        while (true) {
            try {
                R result = attempt.get();
                succeeded();
                return result;
            } catch (RuntimeException e) {
                if (!isTransient.test(e) || giveUp.getAsBoolean() || !pauseAfter(e, giveUp)) {
                    throw e;
                }
            }
        }
    }

    /**
     * Counts a failure and pauses. Returns false if {@code giveUp} or an interrupt, whose flag stays set, ended that.
     */
    public boolean pauseAfter(Throwable failure, BooleanSupplier giveUp) {
        long pauseNanos = failed(failure);
        long start = scheduler.timeouts().nanoTime();
        while (!giveUp.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
            long left = pauseNanos - (scheduler.timeouts().nanoTime() - start);
            if (left <= 0) {
                return true;
            }
            scheduler.park(left);
        }
        return false;
    }

    /** Counts a failure, and returns how many nanoseconds to pause before the next attempt. */
    public long failed(Throwable failure) {
        failures = Math.clamp(failures + 1L, 1, Integer.MAX_VALUE);
        if (failures == 1) {
            RuntimeLoop.runOnce(
                    "logging", () -> log.warn("Cannot {}, and will keep trying: {}", what, failure.toString()));
        }
        return TimeUnit.NANOSECONDS.convert(
                backoff.delay(failures, scheduler.random().nextDouble()));
    }

    /** Ends a series of failures, if there is one. */
    public void succeeded() {
        int count = failures;
        if (count > 0) {
            failures = 0;
            try {
                log.info("Able to {} again, after {} failed attempts", what, count);
            } catch (Throwable _) {
                // The attempt has taken effect, so its caller must not see a failure.
            }
        }
    }

    /** Returns how many attempts in a row have failed. */
    public int failures() {
        return failures;
    }
}
