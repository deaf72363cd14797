package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunEvent;
import dev.troupe.workflow.history.RunMessage.Ending;
import dev.troupe.workflow.history.RunMessage.Report;
import dev.troupe.workflow.limit.LimitMessage;
import dev.troupe.workflow.limit.NodeLimiters;
import dev.troupe.workflow.replay.Call;
import dev.troupe.workflow.step.Attempt;
import dev.troupe.workflow.step.PermitSource;
import dev.troupe.workflow.step.StepLine;
import dev.troupe.workflow.step.StepPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Starts one run's attempts of steps and undos, or puts them in line, and records how they end. Turn owner only. */
final class Attempts {
    // I1: an attempt is recorded as open in the turn that pipes it, so it is stored before it can have an effect.
    // I2: an attempt that is recorded as in line has not begun. It waits first in its limit's line, if its step has a
    //     limit, and then in the node's.
    private static final int PATIENT_ATTEMPTS = 8; // their backoff adds up to about half a minute

    private final RunTurn run;
    private final History history;
    private final RunPublisher publisher;
    private final StepLine line;
    private final Map<Entry, Attempt<?>> running = new HashMap<>();
    private final Queue<Report> abandoned = new ConcurrentLinkedQueue<>(); // any thread adds
    private boolean resumed;

    Attempts(RunTurn run, RunPublisher publisher) {
        this.run = run;
        this.publisher = publisher;
        history = run.history;
        line = run.host.line();
    }

    /**
     * Makes again the attempts of steps that an earlier instance left open, and puts those that wait back in this node's
     * line. It does nothing more until {@link #resumeAgain}.
     */
    void resume() {
        if (resumed || run.host.isClosing()) {
            return;
        }
        resumed = true;
        for (Entry entry : history.isAttempting() ? history.entries() : List.<Entry>of()) {
            if (entry.isInLine() && entry.awaitedLimit() == null) {
                joinLine(entry);
            } else if (entry.isOpen() && entry.isAttempting() && !has(entry)) {
                if (run.call(entry.index()) instanceof Call.Work(StepPlan<?> plan)
                        && (history.failure() == null || !plan.interruptsOnCancel())) {
                    begin(entry, plan, false);
                } else {
                    run.emit(new RunEvent.Dropped(run.now(), entry.index(), false));
                }
            }
        }
    }

    /** Has the next {@link #resume} look again, since the line drops a ticket whose run does not answer. */
    void resumeAgain() {
        resumed = false;
    }

    /** Records a new step, and starts its first attempt. */
    void beginFirst(StepPlan<?> plan) {
        if (plan.isTransaction() && !history.hasTransactions()) {
            run.emit(new RunEvent.Transacted(run.now()));
        }
        run.emit(new RunEvent.Stepped(run.now(), plan.name(), plan.hasUndo()));
        launchOrQueue(history.entries().getLast(), plan);
    }

    /** Records another attempt of a step, or one of its undo, and starts it. */
    void begin(Entry entry, StepPlan<?> plan, boolean undo) {
        if (!undo) {
            publisher.withdraw(entry);
        }
        run.emit(new RunEvent.Began(run.now(), entry.index(), undo));
        launchOrQueue(entry, plan);
    }

    private void launchOrQueue(Entry entry, StepPlan<?> plan) {
        PermitSource limit = plan.limit();
        if (line.isBusy() || (limit != null && (line.hasTooManyRequests() || limit.isBackedUp()))) {
            queue(entry, plan);
        } else {
            launch(entry, plan, false);
        }
    }

    private <R extends @Nullable Object> void launch(Entry entry, StepPlan<R> plan, boolean fromLine) {
        if (!run.host.isClosing()) { // or else the run's next owner makes the attempt
            PermitSource limit = plan.limit();
            StepLine.Ticket ticket = ticket(entry, limit == null ? null : limit.name());
            var attempt = new Attempt<R>(run.host, plan, ticket, history, entry, abandoned);
            running.put(entry, attempt);
            attempt.pipe(run.extension(), fromLine);
        }
    }

    /** Puts an attempt in the line of its step's limit. With no limit, or no plan, it joins the node's line. */
    private void queue(Entry entry, @Nullable StepPlan<?> plan) {
        run.emit(new RunEvent.Queued(run.now(), entry.index()));
        PermitSource limit = plan == null ? null : plan.limit();
        if (plan != null && limit != null) {
            run.emit(new RunEvent.Limited(run.now(), entry.index(), limit.name()));
            limit(limit.name())
                    .tell(new LimitMessage.Join(
                            history.limitTicket(entry), plan.limitKey(), run.host.workflow(), run.id()));
        } else {
            joinLine(entry);
        }
        releaseThreadIfIdle();
    }

    /** Records that the limit has put an attempt in its line. */
    private void defer(Entry entry, String limit, boolean offered) {
        run.emit(new RunEvent.Deferred(run.now(), entry.index(), limit));
        if (entry.isOpen() && history.failure() != null) {
            cancel(entry);
        } else if (offered) {
            var _ = offer(limit, history.limitTicket(entry));
        }
        releaseThreadIfIdle();
    }

    private void releaseThreadIfIdle() {
        if (history.isInLine()) {
            run.releaseThread();
        }
    }

    private void joinLine(Entry entry) {
        StepLine.Ticket ticket = ticket(entry, entry.offeredLimit());
        run.extension().afterCommit(() -> line.join(ticket));
    }

    private void leaveLine(Entry entry) {
        String key = history.key(entry);
        run.extension().afterCommit(() -> line.leave(key));
        String name = entry.awaitedLimit();
        if (name != null) {
            limit(name).tell(new LimitMessage.Leave(history.limitTicket(entry)));
        }
    }

    private DurablePid<LimitMessage> limit(String name) {
        return NodeLimiters.entity(run.ctx(), run.host.node(), name);
    }

    /** Takes the attempts of a run that is being deleted out of their lines. */
    void leaveLines() {
        history.entries().stream().filter(Entry::isInLine).forEach(this::leaveLine);
        running.values().forEach(attempt -> run.extension().afterCommit(attempt::leaveLimitLine));
    }

    private StepLine.Ticket ticket(Entry entry, @Nullable String limit) {
        return new StepLine.Ticket(history.key(entry), run.id(), history.input().length + history.bytes(), limit);
    }

    /** Starts the attempt for which the line has reserved a place, and returns whether it did. */
    boolean admit(String key) {
        Entry entry = history.entry(key);
        return entry != null
                && entry.isInLine()
                && entry.awaitedLimit() == null
                && line.hasReserved(key) // or else the run has moved here from the node that asks
                && launchFromLine(entry);
    }

    /**
     * Moves an attempt on, now that its limit has taken it out of the line, and returns whether it will claim a permit. If it
     * finds none reserved, it joins that line again.
     */
    boolean offer(String limit, String limitTicket) {
        Entry entry = history.entryOfLimitTicket(limitTicket);
        Attempt<?> attempt = entry == null ? null : running.get(entry);
        if (entry != null && entry.awaitedLimit() != null) {
            if (!limit.equals(entry.awaitedLimit())) { // a release has given the step another limit
                return false;
            }
            run.emit(new RunEvent.Offered(run.now(), entry.index()));
            if (line.isBusy() || !launchFromLine(entry)) {
                joinLine(entry);
            }
        } else if (attempt != null) {
            attempt.markOfferedBy(limit); // the offer may have overtaken the attempt's report that it is in line
        }
        return entry != null && has(entry) && history.divergence() == null;
    }

    private boolean launchFromLine(Entry entry) {
        if (history.divergence() != null
                || run.host.isClosing()
                || !(run.replay().call(entry.index()) instanceof Call.Work(StepPlan<?> plan))) {
            return false;
        }
        run.emit(new RunEvent.Began(run.now(), entry.index(), !entry.isOpen()));
        launch(entry, plan, true);
        return true;
    }

    /** Returns whether an entry's attempt runs in this process, or waits in line. */
    boolean has(Entry entry) {
        return entry.isInLine() || running.containsKey(entry);
    }

    /** Returns whether no attempt runs in this process, and none waits in line. */
    boolean isEmpty() {
        return running.isEmpty() && !history.hasAnyInLine();
    }

    /** Returns whether an attempt runs in this process. */
    boolean isRunning() {
        return !running.isEmpty();
    }

    /** Returns the entry of the running attempt with this key and number. */
    @Nullable
    Entry running(String key, int attempt) {
        Entry entry = history.entry(key);
        return entry != null && running.containsKey(entry) && entry.attempts() == attempt ? entry : null;
    }

    /** Ends a step's attempt for a run that turns back, if it is still in line or may be interrupted. */
    void cancel(Entry entry) {
        Attempt<?> attempt = running.get(entry);
        if (entry.isInLine()) {
            leaveLine(entry);
            run.emit(new RunEvent.Dropped(run.now(), entry.index(), true));
        } else if (attempt != null) {
            run.extension().afterCommit(attempt::cancelIfInterruptible);
        }
    }

    /** Interrupts an entry's attempt or takes it out of the line, and hears no more of it. */
    void disown(Entry entry) {
        if (running.remove(entry) != null) {
            run.ctx().cancel(history.key(entry));
        } else if (entry.isInLine()) {
            leaveLine(entry);
        }
    }

    /** Records the attempts that have ignored their interrupts as failed. */
    void giveUpAbandoned() {
        for (Report report; (report = abandoned.poll()) != null; ) {
            Entry entry = running(report.key(), report.attempt());
            if (entry != null) {
                disown(entry);
                record(entry, report);
            }
        }
    }

    /** Records how an attempt ended. */
    void report(Report report) {
        Entry entry = running(report.key(), report.attempt());
        if (entry != null) {
            Attempt<?> attempt = requireNonNull(running.remove(entry));
            if (report.ending() instanceof Ending.InLine(String limit)) {
                defer(entry, limit, attempt.wasOfferedBy(limit));
            } else {
                record(entry, report);
            }
        }
    }

    private void record(Entry entry, Report report) {
        long now = run.now();
        int call = entry.index();
        boolean givenUp = entry.isOpen() && history.failure() != null;
        // A shutdown may be what failed an attempt, or may have refused an undo's tell. So those stay open.
        boolean closing = run.host.isClosing();
        switch (report.ending()) {
            case Ending.NoRoom _, Ending.NoPermit _ when givenUp -> run.emit(new RunEvent.Dropped(now, call, true));
            case Ending.NoRoom _ -> queue(entry, null);
            case Ending.NoPermit _ ->
                queue(entry, run.replay().call(call) instanceof Call.Work(StepPlan<?> plan) ? plan : null);
            case Ending.Succeeded(byte[] result)
            when entry.isOpen() || !closing -> run.emit(new RunEvent.Done(now, call, report.took(), result));
            case Ending.Threw(Fault fault, long retryAfter)
            when !closing ->
                run.emit(new RunEvent.Failed(
                        now, call, report.took(), fault, givenUp ? History.NEVER : after(retryAfter)));
            case Ending.Held(Fault fault, long _)
            when !closing && givenUp -> run.emit(new RunEvent.Failed(now, call, report.took(), fault, History.NEVER));
            case Ending.Held(Fault fault, long retryAfter)
            when !closing -> {
                boolean stuck = retryAfter == History.NEVER || entry.attempts() > PATIENT_ATTEMPTS;
                run.emit(new RunEvent.Postponed(now, call, report.took(), fault, after(retryAfter), stuck));
            }
            default -> {}
        }
    }

    private long after(long micros) {
        return micros == History.NEVER ? History.NEVER : run.now() + micros;
    }
}
