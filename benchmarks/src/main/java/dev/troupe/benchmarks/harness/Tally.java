package dev.troupe.benchmarks.harness;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Where actors report their results, and a batch waits for them and checks their sum. Any thread may report. */
public final class Tally {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final AtomicLong sum = new AtomicLong();
    private final AtomicLong missing = new AtomicLong(); // negative while reports run ahead of await
    private final Semaphore complete = new Semaphore(0);

    /** Starts empty. */
    public Tally() {}

    /** Adds one result. Only the last of a batch wakes the waiting thread. */
    public void report(long result) {
        sum.addAndGet(result);
        if (missing.decrementAndGet() == 0) {
            complete.release();
        }
    }

    /** Blocks for this many reports, and throws unless they come within 20 s and add up to {@code expected}. */
    public void await(long reports, long expected) throws InterruptedException {
        if (missing.addAndGet(reports) > 0 && !complete.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException(missing + " of " + reports + " results did not come in " + PATIENCE);
        }
        check(sum.getAndSet(0), expected);
    }

    /** Throws unless a result is the expected one. */
    public static void check(long result, long expected) {
        if (result != expected) {
            throw new IllegalStateException("The result is " + result + ", but should be " + expected);
        }
    }

    /** Returns the sum of the numbers from 0 to {@code count - 1}. */
    public static long sumBelow(long count) {
        return count * (count - 1) / 2;
    }
}
