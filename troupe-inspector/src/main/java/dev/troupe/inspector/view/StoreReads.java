package dev.troupe.inspector.view;

import dev.troupe.core.spi.SystemRuntime;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Runs the views' reads of the store, so that a store which is down or slow holds up no other view. */
final class StoreReads {
    private static final int AT_ONCE = 4;
    private static final int PATIENCE_SECONDS = 8; // less than the page waits

    private final SystemRuntime systemRuntime;
    private final Semaphore reading = new Semaphore(AT_ONCE);

    StoreReads(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
    }

    /** Returns what the reads give, or throws {@link RequestRefusedException} with 503 if the store is at fault. */
    <R> R read(ContentPolicy contents, Supplier<R> reads) {
        if (!StoredTypes.areReady(systemRuntime)) {
            throw new RequestRefusedException(503, "The store is out of reach, so this cannot be shown.");
        } else if (!reading.tryAcquire()) {
            throw new RequestRefusedException(503, "The store has not answered the inspector's earlier queries yet.");
        }
        var result = CompletableFuture.supplyAsync(reads, Thread::startVirtualThread);
        try {
            return result.whenComplete((_, _) -> reading.release()).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException | InterruptedException _) {
            throw new RequestRefusedException(503, "The store has not answered for " + PATIENCE_SECONDS + " seconds.");
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw cause instanceof RequestRefusedException refused
                    ? refused
                    : new RequestRefusedException(503, "The store could not be read: " + contents.summary(cause));
        }
    }
}
