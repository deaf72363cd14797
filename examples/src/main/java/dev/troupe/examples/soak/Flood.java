package dev.troupe.examples.soak;

import dev.troupe.AskException;
import dev.troupe.durable.DurableEntities;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Open-loop load inside a node: asks arrive at a fixed rate, each for another entity, however few are answered. */
final class Flood {
    static final int PER_SECOND = 1000;
    private static final Duration TIMEOUT = Duration.ofSeconds(1);

    private Flood() {}

    /** Blocks until the time has passed and every ask has ended. Returns how many there were, and how many failed. */
    static String run(DurableEntities<Document.Message> documents, Duration length, int perSecond) {
        String prefix = UUID.randomUUID() + "-";
        long asks = length.toSeconds() * perSecond;
        var failed = new AtomicLong();
        long start = System.nanoTime();
        try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (long n = 0; n < asks; n++) {
                LockSupport.parkNanos(start + n * 1_000_000_000L / perSecond - System.nanoTime());
                var document = documents.get(prefix + n);
                callers.execute(() -> {
                    try {
                        document.ask(Document.Read::new, TIMEOUT);
                    } catch (AskException _) {
                        failed.incrementAndGet();
                    }
                });
            }
        }
        return asks + " asks, of which " + failed + " failed";
    }
}
