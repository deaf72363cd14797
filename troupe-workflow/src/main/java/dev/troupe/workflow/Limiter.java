package dev.troupe.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.workflow.limit.NodeLimiters;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Grants the permits of a {@link Limit} to steps and to plain code, across all nodes of a store (W7). Permits go by
 * arrival, except that a call may borrow one from a step that has no place to run. Those of a dead node come back.
 *
 * <!-- given: Durable durable; WorkflowContext flow; String customer; String charge(String key); String quote(); -->
 * {@snippet :
 * Limiter bank = Limiter.register(durable, Limit.named("bank").concurrent(20).concurrentPerKey(1));
 *
 * flow.run(Step.of("charge", String.class, key -> charge(key)).limit(bank, customer));   // in a workflow
 * String price = bank.call(() -> quote());                                               // anywhere else
 * }
 *
 * <p>Any thread may call it. Applications do not implement this interface.
 */
public interface Limiter {
    /**
     * Registers a limit whenever the process starts, before the workflows that use it. The rules that were registered last,
     * on any node, apply to all. It blocks on the store.
     */
    static Limiter register(Durable durable, Limit limit) {
        return NodeLimiters.register(durable, limit);
    }

    /** Returns the limiters that are registered in a system, in the order in which they were first registered. */
    static List<Limiter> registered(ActorSystem system) {
        return NodeLimiters.registered(system);
    }

    /** Returns the limit's name. */
    String name();

    /**
     * Blocks until it has a permit, however long that takes, and runs the work on this thread. It is for piped work and plain
     * code. A step uses {@link Step#limit(Limiter)}, which holds no thread.
     *
     * @throws java.util.concurrent.CompletionException around a checked exception of the work; others are passed on as they are
     * @throws dev.troupe.AskException if the thread is interrupted or the store closes while it waits; the work has not run
     * @throws IllegalStateException in a durable turn or a workflow's method, or if calls further up this thread's
     *     stack hold all the permits that it could get
     */
    <R extends @Nullable Object> R call(Callable<R> work);

    /** Like {@link #call(Callable)}, under a key of 1 to 255 characters. See {@link Limit#concurrentPerKey(int)}. */
    <R extends @Nullable Object> R call(String key, Callable<R> work);

    /**
     * Counts the permits and the line. It blocks on the store, for longer the longer the line is.
     *
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    LimitStatus status();

    /**
     * Returns the first in line. It blocks on the store.
     *
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    List<LimitWaiter> line(int max);
}
