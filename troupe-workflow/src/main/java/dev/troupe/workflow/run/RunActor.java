package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.Reply;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.RunMessage.Order;
import dev.troupe.workflow.history.RunTable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run's durable actor. A run needs all of its events to be replayed, so a snapshot would save nothing: the actor takes
 * none, and keeps its {@link History} beside a state that says nothing.
 */
final class RunActor implements DurableActor<RunMessage, RunEvent, Boolean> {
    // I1: the run's one timer is stored, and is due no later than the next thing that the run must do unprompted. While
    // an attempt is open, that is to find out whether its node has died.
    static final int MOST_SIGNALS = 50_000;

    private static final String TIMER = "wake";
    private static final RunMessage WAKE = new RunMessage.Wake();
    private static final long UNKNOWN = History.NEVER - 1;
    private static final long SECOND = 1_000_000;
    private static final long WATCH_RUNNING = 5 * SECOND;
    private static final long WATCH_IN_LINE = 30 * SECOND; // there may be very many of these
    private static final long WATCH_DIVERGED = 600 * SECOND;

    private final Registration<?, ?> workflow;
    private final RunTurn run;
    private final History history;
    private final Attempts attempts;
    private final Compensation compensation;
    private final Progress progress;
    private final List<Reply<Optional<Outcome>>> waiting = new ArrayList<>(0);
    private int sweepWaitingAt = 8;
    private long armed = History.NEVER;
    private long watchedSince = History.NEVER;
    private @Nullable RunState published;
    private volatile boolean listed; // its row is committed; the writer sets it
    private boolean counted; // its outcome has been reported to the meter
    private long now;

    RunActor(Registration<?, ?> workflow) {
        this.workflow = workflow;
        run = new RunTurn(workflow);
        history = run.history;
        attempts = new Attempts(run);
        compensation = new Compensation(run, attempts);
        progress = new Progress(run, attempts, compensation);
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
    public void recovered(DurableContext<RunMessage, RunEvent, Boolean> ctx) {
        if (history.exists()) {
            listed = true;
            published = history.state();
            counted = history.hasEnded();
            armed = published == RunState.WAITING || published.isEnded() ? deadline() : UNKNOWN;
            beginTurn(ctx);
            endTurn(ctx);
            run.end();
        }
    }

    @Override
    public void receive(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunMessage message) {
        beginTurn(ctx);
        switch (message) {
            case RunMessage.Start start -> start(ctx, start);
            case RunMessage.Report report -> attempts.report(report);
            case RunMessage.Await(var reply) -> await(reply);
            case RunMessage.Signal signal -> signal.reply().send(signal(ctx, signal));
            case RunMessage.Cancel(var reply) -> reply.send(answer(cancel("It was cancelled")));
            case RunMessage.Retry(var reply) -> {
                reply.send(answer(history.stuck() != null));
                if (history.divergence() != null) {
                    run.forgetReplay();
                } else {
                    compensation.retry();
                }
            }
            case RunMessage.Skip(String step, var reply) -> reply.send(answer(compensation.skip(step)));
            case RunMessage.Straggled(String key) -> compensation.straggled(key);
            case RunMessage.ChildEnded(String key, Outcome outcome) -> progress.childEnded(key, outcome);
            case RunMessage.Wake _ -> {
                armed = UNKNOWN;
                attempts.giveUpAbandoned();
                if (history.divergence() != null) {
                    run.forgetReplay();
                }
            }
            case RunMessage.Purge purge -> purge.reply().send(answer(isDeletedBy(purge)));
            case Order order -> obey(ctx, order);
        }
        if (isDeletedBy(message)) {
            delete(ctx);
        } else if (history.exists()) {
            endTurn(ctx);
        }
        run.end();
    }

    /** A child is kept for as long as its parent. */
    private boolean isDeletedBy(RunMessage message) {
        return history.endedAt() != History.NEVER
                && (message == Order.EXPIRE
                        || (message instanceof RunMessage.Purge purge && history.endedAt() <= purge.endedBy()));
    }

    private static Answer answer(boolean yes) {
        return yes ? Answer.YES : Answer.NO;
    }

    private void start(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunMessage.Start start) {
        boolean fits = !history.exists() || workflow.isSameInput(history.start().input(), start.input());
        if (!history.exists()) {
            String token =
                    Trace.random(workflow.mailContext().scheduler().random()).id();
            ctx.emit(new RunEvent.Started(now, token, start.input(), ctx.traceId(), start.parent()));
        }
        if (start.reply() != null) {
            start.reply().send(fits ? Answer.YES : Answer.MISFIT);
        } else if (!fits) {
            workflow.warn(ctx.id(), "was started again with another input, which is ignored", null);
        }
    }

    private void await(Reply<Optional<Outcome>> reply) {
        if (!history.exists() || history.outcome() != null) {
            reply.send(Optional.ofNullable(history.outcome()));
            return;
        } else if (waiting.size() >= sweepWaitingAt) {
            waiting.removeIf(Reply::isDone);
            sweepWaitingAt = 2 * waiting.size() + 8;
        }
        waiting.add(reply);
    }

    private boolean isGoingForward() {
        return history.exists() && history.failure() == null && !history.hasEnded();
    }

    private Answer signal(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunMessage.Signal signal) {
        Values<?> awaited = progress.awaited(signal.name());
        if (history.signals().has(signal.id())) {
            return Answer.YES;
        } else if (!isGoingForward()) {
            return Answer.NO;
        } else if (awaited != null && awaited.misfit(signal.value(), workflow.references()) != null) {
            return Answer.MISFIT;
        } else if (history.signals().count() >= MOST_SIGNALS
                || history.bytes() + signal.value().length > Replay.MOST_BYTES) {
            return Answer.FULL;
        }
        ctx.emit(new RunEvent.Signalled(now, signal.id(), signal.name(), signal.value()));
        return Answer.YES;
    }

    private boolean cancel(String reason) {
        if (isGoingForward()) {
            compensation.abort(new Outcome.Failure(Fault.of(reason), true));
        }
        Outcome.Failure failure = history.failure();
        return failure != null && failure.cancelled();
    }

    private void obey(DurableContext<RunMessage, RunEvent, Boolean> ctx, Order order) {
        if (order == Order.STOP) {
            var _ = cancel("Its parent failed or was cancelled");
        } else if (order == Order.REVERT && history.hasEnded() && history.failure() == null) {
            compensation.abort(new Outcome.Failure(Fault.of("Its parent failed or was cancelled"), true));
        } else if (order == Order.EXPIRE && history.exists() && history.outcome() == null) {
            ctx.after("expire", Duration.ofHours(1), order); // it is undoing a step once more
        }
    }

    private void delete(DurableContext<RunMessage, RunEvent, Boolean> ctx) {
        for (Entry entry : history.entries()) {
            DurablePid<RunMessage> child = entry.child();
            if (child != null) {
                child.tell(Order.EXPIRE);
            }
        }
        ((TurnExtension) ctx).write(RunTable.remove(workflow.name(), ctx.id()));
        ctx.delete();
    }

    private void beginTurn(DurableContext<RunMessage, RunEvent, Boolean> ctx) {
        run.begin(ctx);
        now = run.now();
    }

    private void endTurn(DurableContext<RunMessage, RunEvent, Boolean> ctx) {
        if (history.outcome() == null && history.failure() == null) {
            progress.advance();
        }
        if (history.outcome() == null && history.failure() != null) {
            compensation.advance();
        }
        if (history.outcome() != null) {
            run.forgetReplay();
        }
        if (history.state() != published) {
            publish(ctx, history.state());
        }
        arm(ctx);
    }

    private void publish(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunState state) {
        var turn = (TurnExtension) ctx;
        if (listed) {
            turn.write(RunTable.move(workflow.name(), ctx.id(), state, now));
        } else {
            turn.write(RunTable.put(workflow.name(), ctx.id(), history, now));
            turn.afterCommit(() -> listed = true);
        }
        published = state;
        if (state == RunState.STUCK) {
            workflow.warnStuck(ctx.id(), history.stuck());
            count(ctx, state);
        } else if (state.isEnded()) {
            Outcome outcome = requireNonNull(history.outcome());
            waiting.forEach(reply -> reply.send(Optional.of(outcome)));
            DurablePid<RunMessage> parent = history.parent();
            if (parent != null || !waiting.isEmpty()) {
                turn.afterCommit(
                        requireNonNull(ThreadContext.current().actor())
                                ::passivate); // its outcome has gone where it was wanted
            }
            waiting.clear();
            if (parent != null) {
                parent.tell(new RunMessage.ChildEnded(ctx.id(), outcome));
            }
            if (!counted) {
                count(ctx, state);
            }
            counted = true;
        }
    }

    private void count(DurableContext<RunMessage, RunEvent, Boolean> ctx, RunState state) {
        var report = new MeterEvent.RunOutcome(workflow.name(), state.name().toLowerCase(Locale.ROOT));
        ((TurnExtension) ctx).afterCommit(() -> Meter.of(workflow.mailContext()).report(report));
    }

    private boolean needsWatching() {
        return history.isAttempting() || history.divergence() != null;
    }

    /** Returns when the next wait ends or the next attempt is due. */
    private long deadline() {
        if (history.endedAt() != History.NEVER || history.divergence() != null) {
            return History.NEVER;
        } else if (history.failure() != null) {
            return compensation.due();
        }
        Entry next = history.nextDue();
        return next == null ? History.NEVER : next.due();
    }

    private void arm(DurableContext<RunMessage, RunEvent, Boolean> ctx) {
        long due = deadline();
        boolean watching = needsWatching();
        watchedSince = watching ? Math.min(watchedSince, now) : History.NEVER;
        if (watching) {
            long longest =
                    !history.isAttempting() ? WATCH_DIVERGED : attempts.areInLine() ? WATCH_IN_LINE : WATCH_RUNNING;
            due = Math.min(due, now + Math.clamp(now - watchedSince, SECOND, longest));
        }
        if (watching ? due >= armed : due == armed) {
            return;
        } else if (due == History.NEVER) {
            ctx.cancel(TIMER);
        } else {
            ctx.after(TIMER, Duration.of(Math.max(0, due - now), ChronoUnit.MICROS), WAKE);
        }
        armed = due;
    }
}
