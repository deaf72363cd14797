package dev.troupe.benchmarks.engine;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** An actor's address. */
public interface Ref<T> {
    /** Sends a message. */
    void tell(T message);

    /** Sends a request, and blocks for its answer. */
    <R> R ask(Function<Answer<R>, T> request);

    /** Sends a request without waiting for its answer. */
    <R> CompletableFuture<R> askAsync(Function<Answer<R>, T> request);
}
