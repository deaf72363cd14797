package dev.troupe.workflow.replay;

import static java.util.Objects.requireNonNull;

import dev.troupe.workflow.Fork;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.step.Attempt;
import dev.troupe.workflow.step.Misuse;
import dev.troupe.workflow.step.StepPlan;
import dev.troupe.workflow.step.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link WorkflowContext} of one {@link Replay}. It checks the method's arguments, and decodes its results. */
final class ReplayContext implements WorkflowContext {
    private static final byte[] RECORDED = {};
    private static final Values<@Nullable Void> NOTHING = Values.<@Nullable Void>of(Void.class);

    private final Replay replay;
    private final Set<String> names = new HashSet<>();

    ReplayContext(Replay replay) {
        this.replay = replay;
    }

    @Override
    public String id() {
        return replay.id;
    }

    @Override
    public Instant now() {
        replay.checkInMethod();
        return Micros.instant(replay.now());
    }

    private String claim(String name) {
        replay.checkInMethod();
        if (!names.add(Misuse.checkName(name, "step's name"))) {
            throw Misuse.argument("The name \"" + name + "\" is used twice in one run (W3). In a loop, add the index or"
                    + " the item's id to it.");
        }
        return name;
    }

    @Override
    public <R extends @Nullable Object> Fork<R> fork(Step<R> step) {
        StepPlan<R> plan = StepPlan.checked(step, replay.host);
        claim(plan.name());
        return new Pending<R>(new Call.Work(plan), plan.results());
    }

    @Override
    public <I extends @Nullable Object, O extends @Nullable Object> Fork<O> child(
            String name, Workflows<I, O> workflow, I input) {
        @SuppressWarnings("unchecked") // the one implementation has the same arguments for both
        var child = (WorkflowMethod.Callee<I, O>) requireNonNull(workflow, "The workflow is null");
        claim(name);
        if (!child.host().node().equals(replay.host.node())) {
            throw Misuse.argument("The child " + workflow.name() + " is registered with another Durable");
        }
        // It is encoded in a replay too, which must throw what the first pass threw.
        byte[] encoded = child.inputs().encode(input, replay.host.references());
        byte[] kept = replay.calls.expected() == null ? encoded : RECORDED;
        return new Pending<O>(new Call.Child(name, child.type(), kept, child.results()), child.results());
    }

    @Override
    public Fork<@Nullable Void> timer(String name, Duration duration) {
        return new Pending<@Nullable Void>(new Call.Sleep(claim(name), Micros.ofWait(duration), false), NOTHING);
    }

    @Override
    public Fork<@Nullable Void> timer(String name, Instant when) {
        return new Pending<@Nullable Void>(new Call.Sleep(claim(name), Micros.ofWait(when), true), NOTHING);
    }

    @Override
    public <S> Optional<S> awaitSignal(String name, Class<S> type, Duration timeout) {
        return Optional.ofNullable(listen(name, type, Micros.ofWait(timeout)).join());
    }

    @Override
    public <S> Fork<S> signal(String name, Class<S> type) {
        return listen(name, type, History.NEVER);
    }

    private <S> Fork<S> listen(String name, Class<S> type, long timeoutMicros) {
        replay.checkInMethod();
        Values<S> signals = Values.of(type);
        return new Pending<S>(
                new Call.Listen(Misuse.checkName(name, "signal's name"), timeoutMicros, signals), signals);
    }

    @Override
    public <F extends Fork<?>> F first(List<? extends F> forks) {
        replay.checkInMethod();
        List<Integer> candidates = new ArrayList<>(forks.size());
        for (F fork : forks) {
            if (!(requireNonNull(fork, "A fork is null") instanceof Pending<?> pending) || !pending.belongsTo(this)) {
                throw Misuse.argument("flow.first takes only forks that this call of the method has made");
            }
            candidates.add(pending.call);
        }
        if (candidates.isEmpty()) {
            throw Misuse.argument("flow.first needs at least one fork");
        }
        return forks.get(candidates.indexOf(replay.first(candidates)));
    }

    @Override
    public boolean changed(String name) {
        return guard(name, false);
    }

    @Override
    public void retired(String name) {
        if (!guard(name, true)) {
            throw replay.halt(new Stop.Stuck(
                    "The run went past the guard \"" + name
                            + "\" without its marker, so it may need the old branch, but"
                            + " the method calls flow.retired. Put flow.changed back until such runs have ended (W3).",
                    null));
        }
    }

    private boolean guard(String name, boolean retired) {
        replay.checkInMethod();
        Boolean answer = replay.calls.answerOf(Misuse.checkName(name, "change's name"));
        if (answer == null) {
            replay.host.usedValues().addGuard(name);
            answer = replay.calls.ask(name);
        }
        if (answer == null) {
            var _ = replay.add(new Call.Marker(name, retired));
        }
        return answer == null || answer;
    }

    @Override
    public void publish(Object value) {
        if (replay.isMethodThread()) {
            replay.checkInMethod();
            replay.publish(replay.host.publication(value));
        } else {
            publisher().accept(value);
        }
    }

    @Override
    public Consumer<Object> publisher() {
        return Attempt.publisher(replay.host, replay.id);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // it never returns
    public <R extends @Nullable Object> R continueAs(@Nullable Object input) {
        replay.checkInMethod();
        for (int index = 0; index < replay.calls.size(); index++) {
            Call call = replay.call(index);
            if ((call instanceof Call.Work || call instanceof Call.Child) && !replay.hasJoined(index)) {
                throw Misuse.state("continueAs cannot be called while a fork is open. Join "
                        + CallSequence.describe(call.kind(), call.name()) + " first.");
            }
        }
        throw replay.halt(new Stop.Continues(replay.method.encodeInput(input)));
    }

    /** A call that has been made, and may not have ended. */
    private final class Pending<R extends @Nullable Object> implements Fork<R> {
        private record Known<V extends @Nullable Object>(V value) {}

        private final int call;
        private final Values<R> results;
        private volatile @Nullable Known<R> known; // a step's thread may read it

        Pending(Call made, Values<R> results) {
            replay.host.usedValues().add(results, made.name());
            call = replay.add(made);
            this.results = results;
        }

        boolean belongsTo(ReplayContext context) {
            return context.equals(ReplayContext.this);
        }

        @Override
        public R join() {
            Known<R> result = known;
            if (result == null) {
                replay.checkInMethod();
                boolean again = replay.hasJoined(call);
                known = result = new Known<R>(resultOf(replay.join(call), again));
            }
            return result.value();
        }

        private R resultOf(Entry entry, boolean again) {
            if (entry.state() == State.FAILED) {
                Fault fault = requireNonNull(entry.fault());
                var failed = new StepFailedException(entry.name(), fault.describe(), fault.causes());
                if (again) {
                    replay.countFutile(failed);
                }
                throw failed;
            }
            try {
                return results.decode(entry.result(), replay.host.references());
            } catch (IllegalArgumentException e) {
                throw replay.halt(new Stop.Stuck(
                        "The recorded result of " + CallSequence.describe(entry.kind(), entry.name())
                                + " no longer fits its class: " + e.getMessage(),
                        e));
            }
        }
    }
}
