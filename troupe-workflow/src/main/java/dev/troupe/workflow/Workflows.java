package dev.troupe.workflow;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.workflow.run.Registration;
import dev.troupe.workflow.run.WorkflowRegistry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * The runs of one workflow. Any thread may call it. Applications do not implement this interface.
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
     * Registers a workflow, after which its unfinished runs go on with no further prompt (W1). It blocks on the store.
     *
     * @param name what its runs are stored under, so it must never change; no entity type may have the same name
     * @throws IllegalArgumentException if the input or the result cannot be stored (D8), or the name is taken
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
     * Returns the type of its runs, for {@link Durable#verify}. That checks inputs and results, and replays each unfinished
     * run against the method, with its step results and signals. No step runs.
     */
    EntityType<?> type();

    /**
     * Starts a run unless there is one with this id, and blocks until it is stored. In a durable turn it does not block:
     * the start is stored with that turn, and one with another input is logged and ignored.
     *
     * @param id 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if the id is malformed or has a run with another input, or the input is too large
     * @throws dev.troupe.AskException if it gets no answer within the system's ask timeout; calling it again is safe
     */
    Run<O> start(String id, I input);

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

    /** Returns how many runs are in each state, with 0 for a state that has none. It blocks on the store, for longer the more runs there are. */
    Map<RunState, Long> count();
}
