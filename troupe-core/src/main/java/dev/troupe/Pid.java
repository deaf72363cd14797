package dev.troupe;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The address of an actor. It is safe to share between threads and stays valid across restarts. Two are equal when they
 * address the same actor.
 *
 * <p>Messages are shared, not copied, so they must be immutable (G1). Those from one sender arrive in order (G2).
 *
 * @param <T> the messages that the actor takes
 */
public interface Pid<T> {
    /** Returns the actor's place in the tree, such as {@code /user/orders/o-17}. */
    String path();

    /**
     * Sends a message, blocking while the mailbox is full (G5).
     *
     * @return false if the message became a dead letter: the actor has stopped, it rejects overflow, or this thread was
     *     interrupted while it waited (the interrupt flag stays set)
     * @throws IllegalStateException if waiting would deadlock and the mailbox is at its hard limit (G6)
     */
    boolean tell(T message);

    /** Like {@link #tell(Object)}, but waits for room no longer than {@code maxWait}. Zero never waits for room. */
    boolean tell(T message, Duration maxWait);

    /** Asks with the system's ask timeout, which is 30 seconds by default. See {@link #ask(Function, Duration)}. */
    <R extends @Nullable Object> R ask(Function<Reply<R>, T> request);

    /**
     * Sends a request and blocks for its answer. The timeout covers the wait for room too.
     *
     * @param request builds the message around the {@link Reply}; it runs once, on this thread
     * @throws AskException as soon as no answer can come (G4, G6), or at the timeout
     */
    <R extends @Nullable Object> R ask(Function<Reply<R>, T> request, Duration timeout);

    /** Asks for an acknowledgement, which the actor gives with {@code reply.send(null)}. */
    void call(Function<Reply<@Nullable Void>, T> request);

    /** Like {@link #call(Function)}, with a timeout of its own. */
    void call(Function<Reply<@Nullable Void>, T> request, Duration timeout);

    /** Like {@link #askAsync(Function, Duration)}, with the system's ask timeout. */
    <R extends @Nullable Object> CompletableFuture<R> askAsync(Function<Reply<R>, T> request);

    /**
     * Asks without waiting for the answer. It does wait for room, so the request is queued, or has failed, when this
     * returns. The future fails with an {@link AskException}, and its callbacks never run on an actor's thread.
     * Cancelling it withdraws a request that is still queued.
     */
    <R extends @Nullable Object> CompletableFuture<R> askAsync(Function<Reply<R>, T> request, Duration timeout);
}
