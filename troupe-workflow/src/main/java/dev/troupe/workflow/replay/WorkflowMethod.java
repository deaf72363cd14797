package dev.troupe.workflow.replay;

import dev.troupe.durable.EntityType;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.step.StepHost;
import dev.troupe.workflow.step.Values;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A workflow's method, with the classes of its input and result. Any thread may call it.
 *
 * @param <I> the input
 * @param <O> the result
 */
public final class WorkflowMethod<I extends @Nullable Object, O extends @Nullable Object> {
    /**
     * What a parent needs to know of the workflow whose run it starts.
     *
     * @param <I> the input
     * @param <O> the result
     */
    public interface Callee<I extends @Nullable Object, O extends @Nullable Object> {
        /** Returns the type of its runs. */
        EntityType<RunMessage> type();

        /** Returns its host on this node. */
        StepHost host();

        /** Returns how its inputs are stored. */
        Values<I> inputs();

        /** Returns how its results are stored. */
        Values<O> results();
    }

    private final StepHost host;
    private final Values<I> inputs;
    private final Values<O> results;
    private final Workflow<I, O> method;
    private final Predicate<? super Throwable> isBug;
    private final Set<Coroutine> paused = ConcurrentHashMap.newKeySet();

    /** Creates one. The exceptions that pass {@code isBug} make a run stuck, and the others fail it (W5). */
    public WorkflowMethod(
            StepHost host,
            Values<I> inputs,
            Values<O> results,
            Workflow<I, O> method,
            Predicate<? super Throwable> isBug) {
        this.host = host;
        this.inputs = inputs;
        this.results = results;
        this.method = method;
        this.isBug = isBug;
    }

    /** Returns the workflow's host. */
    public StepHost host() {
        return host;
    }

    /** Returns how inputs are stored. */
    public Values<I> inputs() {
        return inputs;
    }

    /** Returns how results are stored. */
    public Values<O> results() {
        return results;
    }

    /** Has every paused method unwind. */
    public void releaseThreads() {
        paused.forEach(Coroutine::end);
    }

    Coroutine newCoroutine() {
        return new Coroutine(host.mailContext(), paused);
    }

    /** Calls the method. */
    Stop call(WorkflowContext flow, byte[] input) throws Exception {
        I decoded;
        try {
            decoded = inputs.decode(input, host.references());
        } catch (IllegalArgumentException e) {
            return new Stop.Stuck("The recorded input no longer fits its class: " + e.getMessage(), e);
        }
        return new Stop.Returned(results.encodeResult(method.run(flow, decoded), host.references()));
    }

    /** Encodes the input of {@code continueAs}. */
    @SuppressWarnings("unchecked") // the codec checks the class
    byte[] encodeInput(@Nullable Object input) {
        return ((Values<@Nullable Object>) inputs).encode(input, host.references());
    }

    /** Decides whether what the method has thrown fails the run. It runs user code. */
    Stop judge(Throwable thrown) {
        try {
            if (!(thrown instanceof OutOfMemoryError) && !isBug.test(thrown)) {
                return new Stop.Threw(thrown);
            }
        } catch (RuntimeException | Error e) {
            return bug("The test in stuckOn", e);
        }
        return bug("The method", thrown);
    }

    private static Stop bug(String who, Throwable thrown) {
        String place = Arrays.stream(thrown.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(java|jdk)\\..*") && !ProgrammingErrors.isTroupe(frame))
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
        return new Stop.Stuck(
                who + " throws " + Fault.of(thrown).describe() + place
                        + ". Nothing is undone. Deploy a fix, or cancel the run (W5).",
                thrown);
    }
}
