package dev.troupe.workflow.registration;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Reads;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunOptions;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.ScheduleOptions;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowSettings;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunTag;
import dev.troupe.workflow.limit.NodeLimiters;
import dev.troupe.workflow.replay.Replay;
import dev.troupe.workflow.replay.WorkflowMethod;
import dev.troupe.workflow.run.RunActor;
import dev.troupe.workflow.schedule.NodeSchedules;
import dev.troupe.workflow.schedule.ScheduledWorkflow;
import dev.troupe.workflow.step.Misuse;
import dev.troupe.workflow.step.StepHost;
import dev.troupe.workflow.step.Values;
import dev.troupe.workflow.table.RunTable;
import dev.troupe.workflow.table.TagTable;
import dev.troupe.workflow.table.WorkflowSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of {@link Workflows}: one workflow on one node. Its runs are the entities of a type of the same name.
 *
 * @param <I> the input
 * @param <O> the result
 */
public final class Registration<I extends @Nullable Object, O extends @Nullable Object>
        implements Workflows<I, O>, WorkflowMethod.Callee<I, O> {
    private static final int MAX_LIVE = 50_000;

    private final Values<I> inputs;
    private final Values<O> results;
    private final StepHost host;
    private final @Nullable WorkflowMethod<I, O> method;
    private final EntityType<RunMessage> type;
    private final DurableEntities<RunMessage> runs;

    private Registration(
            Durable durable,
            String name,
            Class<@NonNull I> input,
            Class<@NonNull O> result,
            @Nullable Workflow<I, O> code,
            WorkflowSettings settings) {
        inputs = Values.<I>of(input);
        results = Values.<O>of(result);
        host = new StepHost(name, DurableExtension.of(durable), settings.maxConcurrentSteps(), this::pid);
        method = code == null ? null : new WorkflowMethod<I, O>(host, inputs, results, code, settings.stuckOn());
        type = EntityBehavior.type(
                        name, RunMessage.class, RunEvent.class, Boolean.class, this::newActor, new Extension())
                .snapshotEvery(Integer.MAX_VALUE)
                .snapshotEvery(Duration.ofNanos(Long.MAX_VALUE))
                .passivateAfter(Replay.IDLE)
                .maxLive(MAX_LIVE)
                .retry(Integer.MAX_VALUE, Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(10)));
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
        DurableExtension node = workflow.host.node();
        WorkflowSchema.migrate(node.database());
        if (method != null) {
            var _ = durable.entities(workflow.type);
            NodeLimiters.hostStoredLimits(node);
            WorkflowRegistry.add(node.systemRuntime(), workflow);
            settings.retention()
                    .map(kept -> new Retention(workflow, node.reads(), Micros.of(kept, "retention")))
                    .ifPresent(Retention::start);
        }
        return workflow;
    }

    private final class Extension implements EntityBehavior.TypeExtension {
        @Override
        public List<Change> erase(String id) {
            return WorkflowSchema.erase(name(), id);
        }

        @Override
        public List<String> unfinished(Reads reads, String afterId, String shards) {
            return RunTable.attempting(reads, name(), afterId, shards);
        }

        @Override
        public boolean isProjectable() {
            return false; // its events are internal, and are compacted
        }

        @Override
        public VerifyExtension verifier() {
            return new RunVerifier(Registration.this);
        }
    }

    private RunActor newActor() {
        return new RunActor(requireNonNull(method, "The workflow is only a client here, so it cannot host runs"));
    }

    private DurablePid<RunMessage> pid(String id) {
        return runs.get(id);
    }

    @Override
    public String name() {
        return type.name();
    }

    @Override
    public Run<O> start(String id, I input, RunOptions options) {
        var run = new RunHandle<O>(this, pid(id), results);
        run.start(inputs.encode(input, host.references()), stored(requireNonNull(options, "The options are null")));
        return run;
    }

    private static RunMessage.@Nullable Options stored(RunOptions options) {
        return options.tags().isEmpty() && options.deadline().isEmpty()
                ? null
                : new RunMessage.Options(
                        options.deadline().map(Micros::ofWait).orElse(History.NEVER),
                        options.tags().stream()
                                .map(tag -> new RunTag(tag.getKey(), tag.getValue()))
                                .toList());
    }

    @Override
    public Schedule schedule(String name, Cron cron, Function<Instant, I> input, ScheduleOptions options) {
        requireNonNull(input, "The input function is null");
        RunMessage.Options each = stored(requireNonNull(options, "The options are null")
                .runOptions()
                .tag(Schedule.TAG, Address.check(name, "schedule's name")));
        Function<Instant, RunMessage.Start> starts =
                time -> new RunMessage.Start(inputs.encode(input.apply(time), host.references()), null, each, null);
        return NodeSchedules.register(name, cron, options, new ScheduledWorkflow(host, starts, this::get));
    }

    @Override
    public Run<O> get(String id) {
        return new RunHandle<O>(this, pid(id), results);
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
    public List<RunSummary> find(String tag, String value, int limit) {
        return TagTable.page(reads(), name(), tag(tag, value), History.NEVER, "", limit);
    }

    @Override
    public List<RunSummary> find(String tag, String value, RunSummary after, int limit) {
        return TagTable.page(reads(), name(), tag(tag, value), Micros.of(after.startedAt()), after.id(), limit);
    }

    private static RunTag tag(String name, String value) {
        return new RunTag(Misuse.checkName(name, "tag's name"), Misuse.checkName(value, "tag's value"));
    }

    @Override
    public Map<RunState, Long> count() {
        return RunTable.count(reads(), name());
    }

    /** Returns reads of the store, or throws where their answers could differ when the code runs again. */
    Reads reads() {
        if (ThreadContext.current().outputs() != null) {
            throw Misuse.state(
                    "A durable turn or a workflow's method cannot read runs. Do it in piped work or in a step.");
        }
        return host.node().reads();
    }

    /** Like {@link #reads}. It throws if the caller's open transaction has sent something to the run (D10). */
    Reads readsOf(String id) {
        Reads reads = reads();
        host.node().beforeRead(new Address(name(), id));
        return reads;
    }

    /** Blocks until the number of a run's last event is another than this one, or until the timeout, and returns it. */
    long awaitChange(String id, long lastSeq, long timeoutNanos) {
        return host.node().awaitEvents(new Address(name(), id), lastSeq, timeoutNanos);
    }

    @Override
    public EntityType<RunMessage> type() {
        return type;
    }

    @Override
    public StepHost host() {
        return host;
    }

    @Override
    public Values<I> inputs() {
        return inputs;
    }

    @Override
    public Values<O> results() {
        return results;
    }

    /** Returns the method, unless this is only a client. */
    @Nullable
    WorkflowMethod<I, O> method() {
        return method;
    }

    DurableEntities<RunMessage> runs() {
        return runs;
    }

    void releaseThreads() {
        if (method != null) {
            method.releaseThreads();
        }
    }

    @Override
    public String toString() {
        return "Workflows[" + name() + "]";
    }
}
