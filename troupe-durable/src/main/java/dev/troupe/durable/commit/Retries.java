package dev.troupe.durable.commit;

import dev.troupe.Backoff;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces one thread's attempts while the store fails, and logs when that begins and ends. */
final class Retries {
    private static final Logger log = LoggerFactory.getLogger(Retries.class);
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(2), Duration.ofMillis(500));

    private final Scheduler scheduler;
    private final String what;
    private final BooleanSupplier ended;
    private int failures;

    Retries(Scheduler scheduler, String what, BooleanSupplier ended) {
        this.scheduler = scheduler;
        this.what = what;
        this.ended = ended;
    }

    void pauseAfter(StoreException failure) {
        if (failures++ == 0) {
            log.warn("{} are held up: {}", what, failure.getMessage());
        }
        long left = BACKOFF.delay(failures, scheduler.random().nextDouble()).toNanos();
        for (long end = scheduler.timeouts().nanoTime() + left; left > 0 && !ended.getAsBoolean(); ) {
            scheduler.park(left);
            left = end - scheduler.timeouts().nanoTime();
        }
    }

    void succeeded() {
        if (failures > 0) {
            log.info("{} go on, after {} failed attempts", what, failures);
            failures = 0;
        }
    }
}
