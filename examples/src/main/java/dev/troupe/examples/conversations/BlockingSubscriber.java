package dev.troupe.examples.conversations;

import java.io.EOFException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Lets blocking code read a publisher. Closing it cancels the subscription. */
final class BlockingSubscriber<T> implements AutoCloseable {
    private final BlockingQueue<CompletableFuture<T>> arrived = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    BlockingSubscriber(Flow.Publisher<T> publisher) {
        publisher.subscribe(new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription granted) {
                granted.request(Long.MAX_VALUE);
                subscription.complete(granted);
            }

            @Override
            public void onNext(T item) {
                arrived.add(CompletableFuture.completedFuture(item));
            }

            @Override
            public void onError(Throwable failure) {
                arrived.add(CompletableFuture.failedFuture(failure));
            }

            @Override
            public void onComplete() {
                onError(new EOFException("The stream has ended"));
            }
        });
    }

    /** Blocks for the next item. A failure, the end of the stream and the timeout are all thrown. */
    T take(Duration timeout) throws InterruptedException, ExecutionException {
        CompletableFuture<T> next = arrived.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
        if (next == null) {
            throw new ExecutionException(new TimeoutException("Nothing came for " + timeout));
        }
        return next.get();
    }

    @Override
    public void close() {
        var _ = subscription.thenAccept(Flow.Subscription::cancel);
    }
}
