package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.DeadLetter;
import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.UnreadSignal;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Standing;
import dev.troupe.workflow.replay.Stop;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tells callers, the parent, the meter and the log that a run has ended or is stuck. Turn owner only. */
final class Announcer {
    private static final long SOON_MICROS = 1_000_000;

    private final RunTurn run;
    private final History history;
    private final List<Reply<Standing>> callers = new ArrayList<>(0);
    private int sweepCallersAt = 8;
    private boolean endedBefore; // a run that opens again to undo a step has one outcome all the same

    Announcer(RunTurn run) {
        this.run = run;
        history = run.history;
    }

    void recovered() {
        endedBefore = history.hasEnded();
    }

    /** Notes a caller of {@code result}. */
    void await(Reply<Standing> reply) {
        if (callers.size() >= sweepCallersAt) {
            callers.removeIf(Reply::isDone);
            sweepCallersAt = 2 * callers.size() + 8;
        }
        callers.add(reply);
    }

    /**
     * Answers the callers of {@code result}, unless the run is about to go on. An open ask would keep a waiting run in
     * memory, so its callers then watch the journal instead, and ask again when that grows.
     */
    void answerCallers(boolean attemptRuns) {
        Entry next = history.nextDue();
        boolean active =
                attemptRuns || (next != null && history.divergence() == null && next.due() < run.now() + SOON_MICROS);
        if (callers.isEmpty() || (active && history.outcome() == null)) {
            return;
        }
        var standing = new Standing(
                history.outcome(), history.exists() ? run.extension().lastSeq() : 0);
        callers.forEach(reply -> reply.send(standing));
        callers.clear();
        if (history.outcome() != null) {
            run.extension().passivate(); // its outcome has gone where it was wanted
        }
    }

    /** Announces the state that the run has entered in this turn. */
    void entered(RunState state) {
        if (state == RunState.STUCK) {
            run.host
                    .log()
                    .stuck(run.id(), history.stuck(), run.stop() instanceof Stop.Stuck stuck ? stuck.bug() : null);
            count(state);
        } else if (state.isEnded()) {
            ended(requireNonNull(history.outcome()));
            if (!endedBefore) {
                count(state);
                reportUnreadSignals();
            }
            endedBefore = true;
        }
    }

    private void ended(Outcome outcome) {
        DurablePid<RunMessage> parent = history.parent();
        if (parent != null) {
            parent.tell(new RunMessage.ChildEnded(run.id(), outcome));
            run.extension().passivate();
        }
    }

    private void count(RunState state) {
        var report = new MeterEvent.RunOutcome(run.host.workflow(), state.name().toLowerCase(Locale.ROOT));
        run.extension().afterCommit(() -> Meter.of(run.host.mailContext()).report(report));
    }

    /** Makes a dead letter of each signal that was accepted and never read (W4). */
    private void reportUnreadSignals() {
        List<RunEvent.Signalled> unread = history.signals().unread();
        if (unread.isEmpty()) {
            return;
        }
        String id = run.id();
        Target<?> self = Target.of(run.ctx().self());
        Trace trace = ThreadContext.current().trace(run.host.mailContext());
        Runnable report = () -> {
            String oldest = Paths.quote(unread.getFirst().name());
            run.host
                    .log()
                    .warn(id, "has ended with " + unread.size() + " unread signals, the first named " + oldest, null);
            for (RunEvent.Signalled signal : unread) {
                new Envelope(new UnreadSignal(run.host.workflow(), id, signal.name(), signal.id()), trace)
                        .discard(self, DeadLetter.Reason.STOPPED, null);
            }
        };
        run.extension().afterCommit(report);
    }
}
