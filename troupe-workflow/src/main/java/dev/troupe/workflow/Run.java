package dev.troupe.workflow;

import dev.troupe.durable.Follower;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The handle of a run, valid on any node and across restarts.
 *
 * <!-- given: Workflows<String, String> orders; -->
 * {@snippet :
 * Run<String> run = orders.get("order-17");
 * if (run.signal("approval", "ada")) {
 *     String receipt = run.result(Duration.ofMinutes(1));
 * }
 * }
 *
 * <p>All methods but {@link #id} block. Those that change the run return once the change is stored. They wait out a
 * failover, and throw {@link dev.troupe.AskException} after the system's ask timeout.
 *
 * <p>In a durable turn, only {@link #signal} and {@link #cancel} may be called. There, and within {@link
 * dev.troupe.durable.Durable#within an application's transaction}, they are stored with that commit and return true at
 * once. If the run refuses one later, it becomes a stored dead letter of the workflow's {@linkplain Workflows#type
 * type}.
 *
 * @param <O> the result
 */
public interface Run<O extends @Nullable Object> {
    /** Returns the run's id. */
    String id();

    /**
     * Waits for the run to end, and returns its result.
     *
     * @throws WorkflowFailedException if it failed or was cancelled, once its steps are undone
     *     (<a href="{@docRoot}/index.html#W1">W1</a>)
     * @throws dev.troupe.AskException with {@code TIMEOUT} if it has not ended in time; the run goes on
     * @throws java.util.NoSuchElementException if there is no such run
     */
    O result(Duration timeout);

    /**
     * Reads the run and each of its steps from the store, without waking it.
     *
     * @throws java.util.NoSuchElementException if there is no such run
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    RunStatus status();

    /**
     * Returns the values of a class that the run has {@linkplain WorkflowContext#publish published}, and then each new
     * one as it is stored, with no gap or repeat. Values of other classes are passed over. It works on any node, and a
     * slow follower holds up nobody. The follower ends when the run has ended or is deleted. {@link RunUpdate} has an
     * example.
     *
     * @param afterOffset the {@link RunUpdate#offset} of the last update that the caller has, or 0
     * @throws java.util.NoSuchElementException if there is no such run
     */
    <T> Follower<RunUpdate<T>> follow(Class<T> type, long afterOffset);

    /**
     * Reads the last value of a class that the run has {@linkplain WorkflowContext#publish published} and not
     * withdrawn. It does not wake the run.
     *
     * @return empty if there is none, or no such run
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    <T> Optional<T> latest(Class<T> type);

    /**
     * Stores a signal, which is kept until the run waits for it (<a href="{@docRoot}/index.html#W4">W4</a>). One that
     * is still unread when the run ends becomes a dead letter: see {@link UnreadSignal}.
     *
     * @return false if the run is unknown, has ended or is being undone
     * @throws IllegalArgumentException if the value cannot be stored, or the run now waits for another type by that
     *     name
     * @throws IllegalStateException if the run is past its limit on signals or on size
     */
    boolean signal(String name, Object value);

    /**
     * Like {@link #signal(String, Object)}, but a signal whose id the run has seen, under any name, is not stored, and gives true.
     */
    boolean signal(String name, Object value, String signalId);

    /**
     * Has the run let its running steps settle, undo its steps and end as {@link RunState#CANCELLED}
     * (<a href="{@docRoot}/index.html#W1">W1</a>). It does not wait for that.
     *
     * @return false if the run is unknown, has completed, or is failing or has failed
     */
    boolean cancel();

    /**
     * Has a {@link RunState#STUCK} run try its method, its step or its undo again now.
     *
     * @return false if it is not stuck
     */
    boolean retry();

    /**
     * Gives up the undo at which the run is {@link RunState#STUCK}, and goes on with the next. The step's effect stays.
     *
     * @return false unless the run is stuck at that step's undo, or has skipped it
     */
    boolean skipUndo(String step);

    /**
     * Deletes an ended run with its history, tags and stream, and then its children
     * (<a href="{@docRoot}/index.html#D13">D13</a>). Its id then starts a new run.
     *
     * @return false if the run is open or unknown
     * @throws IllegalStateException if it is a child, which goes with its parent
     */
    boolean delete();
}
