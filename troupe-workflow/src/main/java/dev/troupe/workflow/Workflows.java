package dev.troupe.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.workflow.registration.Registration;
import dev.troupe.workflow.registration.WorkflowRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one workflow: a plain method whose steps survive a crash, and are undone if it fails
 * (<a href="{@docRoot}/index.html#W1">W1</a>). Register each workflow whenever the process starts, and its unfinished
 * runs go on.
 *
 * <!-- given: Durable durable; String reserve(String key, String item); void release(String key); void ship(String key); -->
 * {@snippet :
 * Workflows<String, String> orders = Workflows.register(durable, "order", String.class, String.class, (flow, item) -> {
 *     String hold = flow.run(Step.of("reserve", String.class, key -> reserve(key, item)).undo((key, _) -> release(key)));
 *     flow.awaitSignal("paid", Boolean.class, Duration.ofDays(2)).orElseThrow();
 *     flow.run(Step.of("ship", key -> ship(key)));
 *     return hold;
 * });
 *
 * Run<String> run = orders.start("order-17", "lamp");
 * run.signal("paid", true);
 * String hold = run.result(Duration.ofMinutes(1));
 * }
 *
 * <p>Any thread may call it. Applications do not implement this interface.
 *
 * @param <I> the input
 * @param <O> the result
 */
public interface Workflows<I extends @Nullable Object, O extends @Nullable Object> {
    /** Registers a workflow with the default settings. */
    static <I extends @Nullable Object, O extends @Nullable Object> Workflows<I, O> register(
            Durable durable, String name, Class<@NonNull I> input, Class<@NonNull O> result, Workflow<I, O> method) {
        return register(durable, name, input, result, method, WorkflowSettings.defaults());
    }

    /**
     * Registers a workflow, after which its unfinished runs go on with no further prompt
     * (<a href="{@docRoot}/index.html#W1">W1</a>). It blocks on the store.
     *
     * @param name what its runs are stored under, so it must never change; no entity type may have the same name
     * @throws IllegalArgumentException if the input or the result cannot be stored
     *     (<a href="{@docRoot}/index.html#D8">D8</a>), or the name is taken
     */
    static <I extends @Nullable Object, O extends @Nullable Object> Workflows<I, O> register(
            Durable durable,
            String name,
            Class<@NonNull I> input,
            Class<@NonNull O> result,
            Workflow<I, O> method,
            WorkflowSettings settings) {
        return Registration.open(
                durable, name, input, result, Objects.requireNonNull(method, "The method is null"), settings);
    }

    /** Returns a workflow's runs without running them in this process, for a cluster's nodes that only call. */
    static <I extends @Nullable Object, O extends @Nullable Object> Workflows<I, O> client(
            Durable durable, String name, Class<@NonNull I> input, Class<@NonNull O> result) {
        return Registration.open(durable, name, input, result, null, WorkflowSettings.defaults());
    }

    /** Returns the workflows that run in a system, in the order in which they were registered. */
    static List<Workflows<?, ?>> registered(ActorSystem system) {
        return WorkflowRegistry.workflows(system);
    }

    /** Returns the name. */
    String name();

    /**
     * Returns the type of its runs, for {@link Durable#verify}. That checks inputs and results, and replays each
     * unfinished run against the method, with its step results and signals. No step runs.
     */
    EntityType<?> type();

    /**
     * Starts a run unless there is one with this id, and blocks until it is stored. In a durable turn it does not
     * block: the start is stored with that turn, and one with another input becomes a stored dead letter.
     *
     * @param id 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if the id is malformed or has a run with another input, or the input is too
     *     large
     * @throws dev.troupe.AskException if it gets no answer within the system's ask timeout; calling it again is safe
     */
    default Run<O> start(String id, I input) {
        return start(id, input, RunOptions.defaults());
    }

    /**
     * Like {@link #start(String, Object)}, with tags or a deadline. A run that exists already keeps its own options.
     */
    Run<O> start(String id, I input, RunOptions options);

    /**
     * Starts a run at each time of a cron expression, from now on (W6). Register it whenever the process starts, on any number
     * of nodes: it fires once, for as long as one of them lives. The expression that was registered last applies. It blocks
     * until the schedule is stored.
     *
     * @param name 1 to 150 characters, which no other schedule of this workflow has
     * @param input makes a run's input from its time. It may block, and several nodes may call it for one time. While it throws,
     *     the time waits.
     * @throws IllegalArgumentException if the name is malformed
     * @throws dev.troupe.AskException if it gets no answer within the system's ask timeout; calling it again is safe
     */
    default Schedule schedule(String name, Cron cron, Function<Instant, I> input) {
        return schedule(name, cron, input, ScheduleOptions.defaults());
    }

    /** Like {@link #schedule(String, Cron, Function)}, with other policies for overlap and catching up. */
    Schedule schedule(String name, Cron cron, Function<Instant, I> input, ScheduleOptions options);

    /** Returns the handle of a run, which need not exist. It does no I/O. */
    Run<O> get(String id);

    /**
     * Returns the runs in a state, the last to have started first. It blocks on the store, and wakes no run.
     *
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    List<RunSummary> list(RunState state, int limit);

    /** Returns the page of {@link #list(RunState, int)} that follows this run. */
    List<RunSummary> list(RunSummary after, int limit);

    /**
     * Returns the runs that have a {@linkplain RunOptions#tag tag}, in any state, the last to have started first. It
     * blocks on the store, and wakes no run.
     *
     * @throws dev.troupe.durable.StoreException if the store does not answer within the system's ask timeout
     */
    List<RunSummary> find(String tag, String value, int limit);

    /** Returns the page of {@link #find(String, String, int)} that follows this run. */
    List<RunSummary> find(String tag, String value, RunSummary after, int limit);

    /**
     * Returns how many runs are in each state, with 0 for a state that has none. It blocks on the store, for longer the
     * more runs there are.
     */
    Map<RunState, Long> count();
}
