package dev.troupe;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The address of an actor. It is safe to share between threads and stays valid across restarts. Two are equal when they
 * address the same actor.
 *
 * <p>Messages are shared, not copied, so they must be immutable (<a href="{@docRoot}/index.html#G1">G1</a>). Those from
 * one sender arrive in order (<a href="{@docRoot}/index.html#G2">G2</a>).
 *
 * <!-- given: interface M {} record Add(String item) implements M {} record Items(Reply<List<String>> reply) implements M {}
 * Pid<M> cart -->
 * {@snippet :
 * cart.tell(new Add("tea"));                  // waits only for room in the mailbox
 * List<String> items = cart.ask(Items::new);  // waits for the answer
 * CompletableFuture<List<String>> later = cart.askAsync(Items::new, Duration.ofSeconds(5));
 * }
 *
 * @param <T> the messages that the actor takes
 */
public interface Pid<T> {
    /** Returns the actor's place in the tree, such as {@code /user/orders/o-17}. */
    String path();

    /**
     * Sends a message, blocking while the mailbox is full (<a href="{@docRoot}/index.html#G5">G5</a>).
     *
     * @return false if the message became a dead letter: the actor has stopped, it rejects overflow, or this thread was
     *     interrupted while it waited (the interrupt flag stays set)
     * @throws IllegalStateException if waiting would deadlock and the mailbox is at its hard limit
     *     (<a href="{@docRoot}/index.html#G6">G6</a>)
     */
    boolean tell(T message);

    /**
     * Like {@link #tell(Object)}, with a limit on the wait for room.
     *
     * @param maxWait how long to wait for room; zero never waits
     * @return false if the message became a dead letter, which includes finding no room in time
     * @throws IllegalArgumentException if {@code maxWait} is negative
     */
    boolean tell(T message, Duration maxWait);

    /** Asks with the system's ask timeout, which is 30 seconds by default. See {@link #ask(Function, Duration)}. */
    <R extends @Nullable Object> R ask(Function<Reply<R>, T> request);

    /**
     * Sends a request and blocks for its answer. The timeout covers the wait for room too.
     *
     * @param request builds the message around the {@link Reply}; it runs once, on this thread
     * @return what the actor passed to {@link Reply#send}
     * @throws AskException as soon as no answer can come (<a href="{@docRoot}/index.html#G4">G4</a>,
     *     <a href="{@docRoot}/index.html#G6">G6</a>), or at the timeout
     */
    <R extends @Nullable Object> R ask(Function<Reply<R>, T> request, Duration timeout);

    /**
     * Sends a request and blocks for its acknowledgement, which the actor gives with {@code reply.send(null)}. It uses
     * the system's ask timeout.
     *
     * @throws AskException as {@link #ask(Function, Duration)} does
     */
    void call(Function<Reply<@Nullable Void>, T> request);

    /** Like {@link #call(Function)}, with a timeout of its own. */
    void call(Function<Reply<@Nullable Void>, T> request, Duration timeout);

    /** Like {@link #askAsync(Function, Duration)}, with the system's ask timeout. */
    <R extends @Nullable Object> CompletableFuture<R> askAsync(Function<Reply<R>, T> request);

    /**
     * Asks without waiting for the answer. It does wait for room, so the request is queued, or has failed, when this
     * returns.
     *
     * @param request builds the message around the {@link Reply}; it runs once, on this thread
     * @param timeout covers the wait for room and the wait for the answer
     * @return the answer, or an {@link AskException}. Its callbacks may block, and never run on an actor's thread.
     *     Cancelling it withdraws a request that is still queued.
     */
    <R extends @Nullable Object> CompletableFuture<R> askAsync(Function<Reply<R>, T> request, Duration timeout);
}
