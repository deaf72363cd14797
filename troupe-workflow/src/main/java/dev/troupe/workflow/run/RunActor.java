package dev.troupe.workflow.run;

import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.history.Compaction;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunKeys;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.RunMessage.Order;
import dev.troupe.workflow.replay.WorkflowMethod;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's durable actor. Each turn records its message, and then takes the run as far as it can go: forward through
 * {@link Execution}, or back through {@link Compensation}.
 *
 * <p>A replay needs all of a run's calls, so a snapshot would save nothing. The actor takes none, and keeps its
 * {@link History} beside a state that is always {@code true}.
 */
public final class RunActor implements EntityBehavior<RunMessage, RunEvent, Boolean> {
    private static final String PARENT_STOPPED = "Its parent failed or was cancelled";

    private final WorkflowMethod<?, ?> method;
    private final RunTurn run;
    private final History history;
    private final RunPublisher publisher;
    private final Attempts attempts;
    private final Compensation compensation;
    private final Waits waits;
    private final Children children;
    private final Execution execution;
    private final RunRows rows;
    private final Announcer announcer;
    private final RunTimer timer;
    private boolean deleted;

    /** Creates the actor of one run. */
    public RunActor(WorkflowMethod<?, ?> method) {
        this.method = method;
        run = new RunTurn(method);
        history = run.history;
        publisher = new RunPublisher(run);
        attempts = new Attempts(run, publisher);
        compensation = new Compensation(run, attempts);
        waits = new Waits(run);
        children = new Children(run);
        execution = new Execution(run, attempts, compensation, waits, children, publisher);
        rows = new RunRows(run);
        announcer = new Announcer(run);
        timer = new RunTimer(run, compensation, waits);
    }

    @Override
    public Boolean initial() {
        return true;
    }

    @Override
    public Boolean apply(Boolean state, RunEvent event) {
        history.apply(event);
        return state;
    }

    @Override
    public boolean keepsEvents() {
        return true;
    }

    @Override
    public void recovered(DurableContext<RunMessage, RunEvent, Boolean> ctx, TurnExtension turn) {
        if (history.exists()) {
            run.begin(ctx, turn);
            rows.recovered();
            announcer.recovered();
            timer.recovered();
            advance();
            run.end();
        }
    }

    @Override
    public void receive(DurableContext<RunMessage, RunEvent, Boolean> ctx, TurnExtension turn, RunMessage message) {
        run.begin(ctx, turn);
        cancelIfLate();
        switch (message) {
            case RunMessage.Start start -> answer(start.reply(), start(start), () -> "was started with another input");
            case RunMessage.Report report -> attempts.report(report);
            case RunMessage.Admit(String key, var reply) -> reply.send(yesIf(attempts.admit(key)));
            case RunMessage.Offer(String limit, String ticket, var reply) ->
                reply.send(yesIf(attempts.offer(limit, ticket)));
            case RunMessage.Missed(String limit, String ticket) -> attempts.offer(limit, ticket);
            case RunMessage.Look(var reply) ->
                reply.send(history.exists() ? yesIf(history.outcome() == null) : Answer.MISFIT);
            case RunMessage.Await(var reply) -> announcer.await(reply);
            case RunMessage.Publish publish -> publish.reply().send(yesIf(publish(publish)));
            case RunMessage.Signal signal -> signal(signal);
            case RunMessage.Cancel(var reply) ->
                answer(reply, yesIf(cancel("It was cancelled")), () -> "cannot be cancelled, as it " + standing());
            case RunMessage.Retry(var reply) -> reply.send(yesIf(retry()));
            case RunMessage.Skip(String step, var reply) -> reply.send(yesIf(compensation.skip(step)));
            case RunMessage.Straggled(String key) -> compensation.straggled(key);
            case RunMessage.ChildEnded(String key, Outcome outcome) -> children.ended(key, outcome);
            case RunMessage.ChildDeleted(String key) -> children.deleted(key);
            case RunMessage.Wake _ -> wake();
            case RunMessage.Purge(long endedBy, var reply) -> reply.send(purge(endedBy));
            case Order order -> obey(order);
        }
        if (history.exists() && !deleted) {
            advance();
        }
        announcer.answerCallers(attempts.isRunning());
        run.end();
    }

    private void advance() {
        cancelIfLate();
        if (history.outcome() == null && history.failure() == null) {
            execution.advance();
        }
        if (history.outcome() == null && history.failure() != null) {
            compensation.advance();
        }
        if (rows.update()) {
            announcer.entered(history.state());
            if (history.outcome() != null) {
                Compaction.ofEnded(history).ifPresent(run.extension()::replaceEvents);
            }
        }
        if (history.outcome() != null) {
            run.forgetReplay();
        }
        timer.update();
    }

    private static Answer yesIf(boolean yes) {
        return yes ? Answer.YES : Answer.NO;
    }

    /** Answers a request. If it was stored and is refused, nobody hears the answer, so it becomes a dead letter. */
    private void answer(@Nullable Reply<Answer> reply, Answer answer, Supplier<String> refusal) {
        if (reply != null) {
            reply.send(answer);
        } else if (answer != Answer.YES) {
            run.extension().deadLetter("The run " + Paths.quote(run.id()) + " " + refusal.get());
        }
    }

    private String standing() {
        return !history.exists() ? "does not exist" : history.hasEnded() ? "has ended" : "is being undone";
    }

    private Answer start(RunMessage.Start start) {
        if (history.exists()) {
            boolean same = method.inputs().same(history.start().input(), start.input(), run.host.references());
            Reply<Answer> caller = start.reply();
            if (!same && caller != null) {
                Stream.of(history.start().input(), start.input())
                        .map(input -> method.inputs().newerThanKnown(input, run.host.references()))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .ifPresent(newer -> run.awaitNewerRelease(caller, newer));
            }
            return same ? Answer.YES : Answer.MISFIT;
        }
        long now = run.now();
        RunKeys keys = RunKeys.create(run.host.randomId(), start.parent() == null ? null : run.id());
        run.emit(new RunEvent.Started(
                now, keys.token(), start.input(), run.ctx().traceId(), start.parent(), keys.scoped()));
        if (start.options() instanceof RunMessage.Options(long timeLimit, var tags)) {
            run.emit(new RunEvent.Configured(now, timeLimit == History.NEVER ? History.NEVER : now + timeLimit, tags));
        }
        return Answer.YES;
    }

    private void signal(RunMessage.Signal signal) {
        Answer answer = waits.accept(signal);
        answer(
                signal.reply(),
                answer,
                () -> "refused the signal " + Paths.quote(signal.name()) + ", as it "
                        + switch (answer) {
                            case MISFIT -> "waits for another type by that name";
                            case FULL -> "is at its limit of signals";
                            default -> standing();
                        });
    }

    private boolean publish(RunMessage.Publish publish) {
        Entry step = attempts.running(publish.key(), publish.attempt());
        if (step == null) {
            return false;
        }
        publisher.publish(step, publish.value());
        return true;
    }

    private boolean cancel(String reason) {
        if (history.isGoingForward()) {
            compensation.abort(new Outcome.Failure(Fault.of(reason), true));
        }
        Outcome.Failure failure = history.failure();
        return failure != null && failure.cancelled();
    }

    private void cancelIfLate() {
        if (history.isGoingForward() && history.deadline() <= run.now()) {
            var _ = cancel("Its deadline has passed");
        }
    }

    private boolean retry() {
        boolean stuck = history.stuck() != null;
        if (history.divergence() != null) {
            tryMethodAgain();
        } else if (stuck) {
            execution.retrySteps();
            compensation.retry();
        }
        return stuck;
    }

    private void wake() {
        timer.fired();
        attempts.giveUpAbandoned();
        attempts.resumeAgain();
        if (history.divergence() != null) {
            tryMethodAgain();
        }
    }

    private void tryMethodAgain() {
        run.forgetReplay();
        attempts.resumeAgain();
    }

    private void obey(Order order) {
        if (order == Order.REVERT && history.hasEnded() && history.failure() == null) {
            compensation.abort(new Outcome.Failure(Fault.of(PARENT_STOPPED), true));
        } else if (order == Order.EXPIRE && history.outcome() != null) {
            delete();
        } else if (order == Order.EXPIRE && history.exists()) { // its parent is gone, or it is undoing a step once more
            var _ = cancel(PARENT_STOPPED);
            run.ctx().after("expire", Duration.ofMinutes(1), order);
        } else if (order == Order.PREEMPT) {
            var _ = cancel("Its schedule's next time has come");
        } else if (order == Order.STOP) {
            var _ = cancel(PARENT_STOPPED);
        }
    }

    // ---- Deletion

    /** A child is kept for as long as its parent, which may yet have to undo it. */
    private Answer purge(long endedBy) {
        if (history.outcome() == null || history.endedAt() > endedBy) {
            return Answer.NO;
        } else if (history.parent() != null) {
            return Answer.MISFIT;
        }
        delete();
        return Answer.YES;
    }

    private void delete() {
        cleanUp();
        run.ctx().delete();
        deleted = true;
    }

    @Override
    public void beforeDelete(DurableContext<RunMessage, RunEvent, Boolean> ctx, TurnExtension turn) {
        if (history.exists()) {
            run.begin(ctx, turn);
            cleanUp();
            DurablePid<RunMessage> parent = history.parent();
            if (parent != null) {
                parent.tell(new RunMessage.ChildDeleted(run.id()));
            }
            run.end();
        }
    }

    /** Removes what only the history leads to. The rows that are keyed by the run's id go with every deletion. */
    private void cleanUp() {
        TransactionRows.beforeDeleting(run);
        run.forgetReplay();
        attempts.leaveLines();
        children.deleteAll();
    }
}
