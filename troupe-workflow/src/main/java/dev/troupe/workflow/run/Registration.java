package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.WorkflowSettings;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every {@link Workflows}: one workflow on one node, and what its runs share.
 *
 * @param <I> the input
 * @param <O> the result
 */
public final class Registration<I extends @Nullable Object, O extends @Nullable Object> implements Workflows<I, O> {
    static final Duration IDLE = Duration.ofSeconds(5);

    private static final Logger log = LoggerFactory.getLogger(Workflows.class);
    private static final int MOST_LIVE = 50_000;

    private final DurableExtension node;
    private final Values<I> inputs;
    private final Values<O> results;
    private final @Nullable Workflow<I, O> method;
    private final Set<Coroutine> coroutines = ConcurrentHashMap.newKeySet();
    private final Slots slots;
    private final LogLimit logLimit;
    private final LogLimit stuckLimit;
    private final EntityType<RunMessage> type;
    private final DurableEntities<RunMessage> runs;

    private Registration(
            Durable durable,
            String name,
            Class<@NonNull I> input,
            Class<@NonNull O> result,
            @Nullable Workflow<I, O> method,
            WorkflowSettings settings) {
        node = DurableExtension.of(durable);
        inputs = Values.<I>of(input);
        results = Values.<O>of(result);
        this.method = method;
        slots = new Slots(node.mailContext(), settings.maxConcurrentSteps());
        logLimit = new LogLimit(
                log, "problems of " + name, node.mailContext().scheduler().timeouts());
        stuckLimit = new LogLimit(
                log, "stuck runs of " + name, node.mailContext().scheduler().timeouts());
        EntityType<RunMessage> plain = EntityType.of(
                        name, RunMessage.class, RunEvent.class, Boolean.class, () -> new RunActor(this))
                .snapshotEvery(Integer.MAX_VALUE)
                .snapshotEvery(Duration.ofNanos(Long.MAX_VALUE))
                .passivateAfter(IDLE)
                .maxLive(MOST_LIVE)
                .retry(Integer.MAX_VALUE, Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(10)));
        type = plain;
        runs = durable.client(type);
    }

    /** Registers a workflow, or with no method, only makes its runs reachable. */
    public static <I extends @Nullable Object, O extends @Nullable Object> Workflows<I, O> open(
            Durable durable,
            String name,
            Class<@NonNull I> input,
            Class<@NonNull O> result,
            @Nullable Workflow<I, O> method,
            WorkflowSettings settings) {
        var workflow = new Registration<I, O>(durable, name, input, result, method, settings);
        RunTable.migrate(workflow.node.database());
        if (method != null) {
            var _ = durable.entities(workflow.type);
            WorkflowRegistry.add(workflow.node.systemRuntime(), workflow);
            settings.retention()
                    .map(kept -> new Retention(workflow, workflow.node.reads(), Micros.of(kept, "retention")))
                    .ifPresent(Retention::start);
        }
        return workflow;
    }

    @Override
    public String name() {
        return type.name();
    }

    @Override
    public Run<O> start(String id, I input) {
        var run = new RunHandle<O>(this, runs.get(id), results);
        run.start(encodeInput(input));
        return run;
    }

    @Override
    public Run<O> get(String id) {
        return new RunHandle<O>(this, runs.get(id), results);
    }

    @Override
    public List<RunSummary> list(RunState state, int limit) {
        return RunTable.page(reads(), name(), requireNonNull(state, "The state is null"), History.NEVER, "", limit);
    }

    @Override
    public List<RunSummary> list(RunSummary after, int limit) {
        return RunTable.page(reads(), name(), after.state(), Micros.of(after.startedAt()), after.id(), limit);
    }

    @Override
    public Map<RunState, Long> count() {
        return RunTable.count(reads(), name());
    }

    @Override
    public String toString() {
        return "Workflows[" + name() + "]";
    }

    private Reads reads() {
        if (ThreadContext.current().outputs() != null) {
            throw new IllegalStateException(
                    "A durable turn or a workflow's method cannot list runs. Do it in piped work or in a step.");
        }
        return node.reads();
    }

    /** Runs the method once, as far as it goes. */
    Replay.Stop runMethod(WorkflowContext flow, byte[] input) throws Exception {
        I decoded;
        try {
            decoded = inputs.decode(input, references());
        } catch (IllegalArgumentException e) {
            return new Replay.Diverged("The recorded input no longer fits its class: " + e.getMessage());
        }
        return new Replay.Returned(results.encodeResult(requireNonNull(method).run(flow, decoded), references()));
    }

    byte[] encodeInput(I input) {
        return inputs.encode(input, references());
    }

    boolean isSameInput(byte[] recorded, byte[] given) {
        try {
            return inputs.same(recorded, given, references());
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    /** Logs under a limit of its own, since failures are everyday events and this one needs an operator. */
    void warnStuck(String run, @Nullable String why) {
        if (stuckLimit.allows()) {
            log.warn("The run {} of {} is stuck. {}", Paths.quote(run), name(), why);
        }
    }

    /** Logs at a limited rate. Printing an exception calls its methods, which are user code. */
    void warn(String run, String what, @Nullable Throwable cause) {
        if (logLimit.allows()) {
            try {
                log.warn("The run {} of {} {}", Paths.quote(run), name(), what, cause);
            } catch (RuntimeException | Error _) {
                log.warn("The run {} of {} {}", Paths.quote(run), name(), what);
            }
        }
    }

    boolean sharesStoreWith(Registration<?, ?> other) {
        return node.equals(other.node);
    }

    boolean isClosing() {
        return node.isClosing();
    }

    @Override
    public EntityType<RunMessage> type() {
        return type;
    }

    DurableEntities<RunMessage> runs() {
        return runs;
    }

    boolean hasMethod() {
        return method != null;
    }

    Values<I> inputs() {
        return inputs;
    }

    Values<O> results() {
        return results;
    }

    MailContext mailContext() {
        return node.mailContext();
    }

    References references() {
        return node.references();
    }

    Set<Coroutine> coroutines() {
        return coroutines;
    }

    Slots slots() {
        return slots;
    }

    /** Returns the time, as it is stored. */
    long now() {
        return Micros.of(mailContext().scheduler().clock().now());
    }
}
