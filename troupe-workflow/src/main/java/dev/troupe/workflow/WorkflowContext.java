package dev.troupe.workflow;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a workflow's method can do: run steps, start children, and wait for times and signals. Each call is recorded, so
 * after a crash the method is replayed, and the calls that have ended return at once
 * (<a href="{@docRoot}/index.html#W3">W3</a>).
 *
 * <!-- given: WorkflowContext flow; String quote(String key); void remind(String key); -->
 * {@snippet :
 * String offer = flow.run(Step.of("quote", String.class, key -> quote(key)));
 * Fork<String> accepted = flow.signal("accepted", String.class);
 * Fork<Void> week = flow.timer("a week", Duration.ofDays(7));
 * if (flow.first(accepted, week) == week) {
 *     flow.run(Step.of("remind", key -> remind(key)));
 * }
 * String customer = accepted.join();
 * }
 *
 * <p>A call that has to wait may unwind the method with an {@link Error}, so that a waiting run holds no thread
 * (<a href="{@docRoot}/index.html#W4">W4</a>). Catching that error changes nothing, but {@code finally} blocks run at
 * each replay.
 *
 * <p>A name has 1 to 255 characters. Steps, sleeps, timers and children share one set of names, and using one twice in
 * a run throws {@link IllegalArgumentException}. Outside the method itself, as in a step, all but {@link #id} and
 * {@link #publish} throw {@link IllegalStateException}. If the method does not catch such an exception, the run is
 * {@link RunState#STUCK} (<a href="{@docRoot}/index.html#W5">W5</a>).
 */
public interface WorkflowContext {
    /** Returns the run's id. */
    String id();

    /** Returns when the run started, or when the latest thing that it has waited for ended. Every replay agrees. */
    Instant now();

    /**
     * Runs a step, and waits for it.
     *
     * @return its recorded result
     * @throws StepFailedException if its last attempt threw or timed out
     */
    default <R extends @Nullable Object> R run(Step<R> step) {
        return fork(step).join();
    }

    /**
     * Starts a step beside whatever follows. The run does not end before the step does, and fails if the step fails and
     * is never joined.
     *
     * @throws IllegalStateException if the step has {@link Step#retryIf} without {@link Step#retry}
     */
    <R extends @Nullable Object> Fork<R> fork(Step<R> step);

    /**
     * Starts a run of another workflow on the same store, as {@link #fork} starts a step. If this run fails or is
     * cancelled, the child is cancelled and its steps are undone, even after it has completed
     * (<a href="{@docRoot}/index.html#W1">W1</a>).
     */
    <I extends @Nullable Object, O extends @Nullable Object> Fork<O> child(
            String name, Workflows<I, O> workflow, I input);

    /**
     * Waits for at least this long, across restarts.
     *
     * @param duration if it is zero or negative, the wait is over at once
     */
    default void sleep(String name, Duration duration) {
        timer(name, duration).join();
    }

    /**
     * Waits until a time, across restarts.
     *
     * @param when if it has passed, the wait is over at once
     */
    default void sleepUntil(String name, Instant when) {
        timer(name, when).join();
    }

    /** Starts a {@link #sleep} without waiting for it. The run may end before the timer does. */
    Fork<@Nullable Void> timer(String name, Duration duration);

    /** Starts a {@link #sleepUntil} without waiting for it. The run may end before the timer does. */
    Fork<@Nullable Void> timer(String name, Instant when);

    /**
     * Takes the oldest unread signal of this name and type, and waits for one if there is none
     * (<a href="{@docRoot}/index.html#W4">W4</a>). A run may wait for the same name many times.
     *
     * @param timeout if it is zero or negative, only a signal that is already there is taken
     * @return empty if the time ran out first
     */
    <S> Optional<S> awaitSignal(String name, Class<S> type, Duration timeout);

    /**
     * Returns a fork for the next signal of this name and type, with no timeout. It takes a signal only when it is
     * joined, or wins in {@link #first}. The run may end without it.
     */
    <S> Fork<S> signal(String name, Class<S> type);

    /**
     * Waits until one of several forks has ended. The others go on, and a signal that did not win stays unread.
     *
     * @return the fork that ended earliest, and of several that ended together the one given first. It may have failed,
     *     so join it. Every replay agrees.
     * @throws IllegalArgumentException if there is no fork
     */
    default Fork<?> first(Fork<?>... forks) {
        return first(Arrays.asList(forks));
    }

    /** Like {@link #first(Fork...)}, for a list. */
    <F extends Fork<?>> F first(List<? extends F> forks);

    /**
     * Guards a change to the method. A run that takes the new branch records a marker, and is {@link RunState#STUCK}
     * under code that does not ask about that marker. So do not simply remove the call: replace it with {@link
     * #retired}.
     *
     * @return false in runs that had gone past this place before the call was added, and true in all others
     */
    boolean changed(String name);

    /**
     * Takes the place of a {@link #changed} guard whose old branch has been removed. A run that still needs the old
     * branch is {@link RunState#STUCK}. Once every open run has passed this call rather than {@code changed}, it can go
     * too.
     */
    void retired(String name);

    /**
     * Adds a value to the run's stream, which {@link Run#follow} and {@link Run#latest} read. It is not a recorded
     * call: it counts neither in the replay check nor towards the limit on calls.
     *
     * <p>From the method, the value is stored once, however often the method is replayed. From a step, this blocks
     * until the value is stored; if the step is then attempted again, what its earlier attempt published is withdrawn.
     *
     * @param value a record, an enum or a scalar
     * @throws IllegalArgumentException if the value cannot be stored (<a href="{@docRoot}/index.html#D8">D8</a>), or the
     *     workflow publishes another class with the same stored name
     * @throws IllegalStateException in a step that the run no longer waits for, or on a thread that runs neither the
     *     method nor a step: use {@link #publisher} there
     */
    void publish(Object value);

    /**
     * Returns a {@link #publish} that belongs to the current attempt of a step, and that any thread may call. Give it to
     * a client that calls back on its own threads. Once the attempt has ended it throws {@code IllegalStateException}, so
     * a late callback cannot mix its values with those of a retry.
     *
     * @throws IllegalStateException unless this thread runs a step of this run
     */
    Consumer<Object> publisher();

    /**
     * Starts the method again with a new input and an empty history, in one commit. A run that lives for ever does this
     * now and then, to stay within the limits on calls and signals.
     *
     * <p>The run keeps its id, tags, deadline, unread signals, latest 50,000 signal ids, and stream. The steps so far
     * will never be undone, their names may be used again, and the children so far are deleted.
     *
     * @param input of the workflow's input class
     * @return never; write {@code return flow.continueAs(next)}
     * @throws IllegalStateException if a step or a child has been started and not joined
     */
    @SuppressWarnings("TypeParameterUnusedInFormals") // it never returns
    <R extends @Nullable Object> R continueAs(@Nullable Object input);
}
