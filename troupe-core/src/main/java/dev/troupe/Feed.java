package dev.troupe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/**
 * A subscriber that passes one stream on, in order and with backpressure. None of its methods blocks, so a publisher
 * may call it on an event loop. It asks for at most 256 items ahead of those that it has passed on. See {@link Flows}.
 *
 * @param <T> the items
 */
public interface Feed<T> extends Flow.Subscriber<T> {
    /**
     * Returns the end of the stream. Cancelling the future cancels the subscription, and items that have arrived by
     * then are still passed on.
     *
     * @return completes when the stream has completed and every item has been passed on; fails with the publisher's
     *     error, after the items before it, with the reason why an item could not be passed on, or when the
     *     system closes first
     */
    CompletableFuture<Void> done();
}
