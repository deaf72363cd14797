package dev.troupe.workflow.step;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.spi.PipedWork;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.durable.spi.UnregisteredTypeException;
import dev.troupe.workflow.StepStatus.State;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.Publication;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.history.RunMessage.Ending;
import dev.troupe.workflow.history.RunMessage.Report;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a step or its undo, which runs as piped work. At its timeout its thread is interrupted. If it has not
 * ended a second later it is abandoned: the run goes on, and is told if the attempt ever ends.
 *
 * @param <R> the step's result
 */
public final class Attempt<R extends @Nullable Object> implements Callable<Report> {
    // I1: the thread is interrupted only while the phase is RUNNING.
    private static final long GRACE_NANOS = 1_000_000_000;
    private static final Backoff ENDLESS = Backoff.exponential(Duration.ofMillis(100), Duration.ofMinutes(1));

    private static final ScopedValue<Attempt<?>> CURRENT = ScopedValue.newInstance();

    private enum Phase {
        NEW,
        RUNNING,
        INTERRUPTED,
        ABANDONED,
        OVER
    }

    private final StepHost host;
    private final Scheduler scheduler;
    private final StepPlan<R> plan;
    private final StepLine.Ticket ticket;
    private final String runToken;
    private final Admission admission;
    private final boolean undo;
    private final boolean resumed;
    private final int number;
    private final int failuresBefore;
    private final boolean completed;
    private final byte @Nullable [] result;
    private final Queue<Report> abandoned;
    private volatile @Nullable PipedWork pipe;
    private volatile boolean cancelled; // written under this
    private volatile long startNanos;

    private @Nullable String offeredBy; // turn owner only

    // Guarded by this.
    private Phase phase = Phase.NEW;
    private @Nullable Thread thread;
    private Clock.@Nullable Alarm alarm;

    /**
     * Creates the attempt that the entry has open.
     *
     * @param abandoned gets the report if the attempt is abandoned
     */
    public Attempt(
            StepHost host,
            StepPlan<R> plan,
            StepLine.Ticket ticket,
            History history,
            Entry entry,
            Queue<Report> abandoned) {
        this.host = host;
        this.plan = plan;
        this.ticket = ticket;
        this.abandoned = abandoned;
        scheduler = host.mailContext().scheduler();
        undo = entry.undo() == Entry.Undo.RUNNING;
        runToken = history.start().token();
        admission = new Admission(host, plan, ticket, history.limitTicket(entry));
        resumed = entry.isResumed();
        number = entry.attempts();
        failuresBefore = entry.failures();
        completed = entry.state() == State.COMPLETED;
        result = entry.result();
    }

    /**
     * Has the attempt begin once the turn is stored, and its limit, if it has one, has granted a permit.
     *
     * @param fromLine whether it has waited in its limit's line or its node's
     */
    public void pipe(TurnExtension turn, boolean fromLine) {
        pipe = admission.needsPermit()
                ? turn.pipeBehind(start -> admission.requestPermit(fromLine, start), ticket.key(), this, this::outcome)
                : turn.pipeBesideTimers(ticket.key(), this, this::outcome);
    }

    private Report outcome(@Nullable Report report, @Nullable Throwable error) {
        admission.vacate(); // in case its thread could not be started
        return report != null ? report : report(held(requireNonNull(error)));
    }

    /** Gives up the row that its limit has put in line for it, if there is one. Any thread. */
    public void leaveLimitLine() {
        admission.leaveLimitLine();
    }

    /** Notes that a limit has offered it a permit. Turn owner only. */
    public void markOfferedBy(String limit) {
        offeredBy = limit;
    }

    /** Returns whether that limit has offered it a permit. Turn owner only. */
    public boolean wasOfferedBy(String limit) {
        return limit.equals(offeredBy);
    }

    /** Returns the attempt that runs on this thread, if one does. */
    static @Nullable Attempt<?> current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    StepHost host() {
        return host;
    }

    /** Returns what tells its run from all others, in any store. */
    String runToken() {
        return runToken;
    }

    /** Returns what publishes for the attempt of this run that the current thread makes. Any thread may then use it. */
    public static Consumer<Object> publisher(StepHost host, String run) {
        Attempt<?> attempt = current();
        if (attempt == null
                || !attempt.host.equals(host)
                || !attempt.ticket.run().equals(run)) {
            throw Misuse.state("This thread runs no step of the run \"" + run + "\" of " + host.workflow()
                    + ". To publish from a callback, call flow.publisher() in the step, and pass on what it returns.");
        }
        return attempt::publish;
    }

    private void publish(Object value) {
        if (plan.isTransaction()
                && host.node().joinsTransaction()
                && !host.node().database().isShared()) {
            throw Misuse.state(
                    "A transactional step on the store's SQLite file cannot publish, since the value would wait"
                            + " for the step's own transaction. Return the value, and publish it from the method.");
        }
        Publication encoded = host.publication(value);
        Answer answer = host.run(ticket.run())
                .<Answer>ask(
                        reply -> new RunMessage.Publish(ticket.key(), number, encoded, reply),
                        Duration.ofNanos(Target.FOREVER));
        if (answer != Answer.YES) {
            throw new IllegalStateException("The run \"" + ticket.run() + "\" of " + host.workflow()
                    + " no longer waits for the step that publishes");
        }
    }

    /** Ends the attempt if it still waits for a permit, or its step allows that. A result that it returns all the same is kept. Any thread. */
    public synchronized void cancelIfInterruptible() {
        boolean awaitsPermit = phase == Phase.NEW && admission.needsPermit();
        if (awaitsPermit || (plan.interruptsOnCancel() && (phase == Phase.NEW || phase == Phase.RUNNING))) {
            cancelled = true;
            interrupt();
        }
    }

    @Override
    public Report call() throws InterruptedException {
        startNanos = scheduler.clock().nanoTime();
        try {
            Ending refused = admission.refusal();
            if (requireNonNull(pipe).isCancelled()) {
                leaveLimitLine();
                throw new InterruptedException("Nobody waits for this attempt");
            }
            return refused != null ? report(refused) : performGuarded();
        } finally {
            admission.vacate();
        }
    }

    private Report performGuarded() throws InterruptedException {
        if (!resumed) {
            return ScopedValue.where(CURRENT, this).call(this::perform);
        }
        var run = new Address(host.workflow(), ticket.run());
        CrashGuard.Permit permit = host.node().crashGuard().enter(run, ticket.key() + (undo ? " undo" : ""));
        requireNonNull(pipe).closeAfterOutcome(permit); // the method may be what dies, when it gets the result
        return permit.isSetAside()
                ? report(new Ending.Held(Fault.of(CrashGuard.REASON), History.NEVER))
                : ScopedValue.where(CURRENT, this).call(this::perform);
    }

    private Report perform() throws InterruptedException {
        if (!admission.needsPermit() && (cancelled || !admission.enter())) {
            return report(new Ending.NoRoom());
        } else if (!begin()) {
            return report(new Ending.NoPermit());
        }
        admission.started();
        startNanos = scheduler.clock().nanoTime();
        byte[] value = null;
        Throwable thrown = null;
        boolean performed = false;
        try {
            if (undo) {
                var _ = admission.holding(() -> {
                    plan.takeBack(ticket.key(), recordedResult());
                    return true;
                });
            } else {
                R returned = admission.<R>holding(() -> plan.perform(ticket.key()));
                performed = true;
                value = plan.results().encodeResult(returned, host.references());
            }
        } catch (Throwable e) {
            thrown = e;
        }
        Phase left = leave();
        boolean disowned = requireNonNull(pipe).isCancelled(); // the run has moved, or was loaded again
        if ((disowned || left == Phase.ABANDONED) && !undo && !host.isClosing()) {
            // On another thread, since what a cancelled pipe tells its actor is dropped.
            host.mailContext().fork(() -> tell(new RunMessage.Straggled(ticket.key())));
        }
        if (disowned || left == Phase.ABANDONED) {
            throw new InterruptedException("Nobody waits for this attempt");
        } else if (isOfUnregisteredType(thrown)) {
            warn("waits in \"" + plan.name() + "\" for an entity type to be registered", thrown);
            return report(held(requireNonNull(thrown)));
        } else if (left == Phase.INTERRUPTED && (thrown != null || !cancelled)) {
            return report(failure(interruption("", thrown), true));
        }
        return report(thrown == null ? new Ending.Succeeded(value) : failure(thrown, !performed));
    }

    /** A run may resume before the application has registered the types that its steps ask. */
    private static boolean isOfUnregisteredType(@Nullable Throwable thrown) {
        return thrown != null && Fault.of(thrown).causes().contains(UnregisteredTypeException.class.getName());
    }

    private Optional<EffectCheck.Done<R>> recordedResult() {
        return completed
                ? Optional.of(new EffectCheck.Done<R>(plan.results().decode(result, host.references())))
                : Optional.empty();
    }

    /** Starts the timeout, or returns false if the attempt has been cancelled. */
    private synchronized boolean begin() {
        if (cancelled) {
            return false;
        }
        phase = Phase.RUNNING;
        thread = Thread.currentThread();
        alarm = scheduler.timeouts().schedule(Target.nanos(plan.timeLimit(), "timeout"), this::interrupt);
        return true;
    }

    /** Returns the phase that the attempt was in. */
    private Phase leave() {
        Phase left;
        synchronized (this) {
            left = phase;
            phase = Phase.OVER;
            requireNonNull(alarm).cancel();
        }
        Thread.interrupted();
        admission.vacate();
        return left;
    }

    private synchronized void interrupt() {
        if (phase == Phase.RUNNING) {
            phase = Phase.INTERRUPTED;
            requireNonNull(alarm).cancel();
            alarm = scheduler.timeouts().schedule(GRACE_NANOS, () -> scheduler.fork(this::abandon));
            scheduler.interrupt(requireNonNull(thread));
        }
    }

    private void abandon() {
        synchronized (this) {
            if (phase != Phase.INTERRUPTED) {
                return;
            }
            phase = Phase.ABANDONED;
        }
        admission.vacate();
        ScopedValue.where(CURRENT, this)
                .run(() -> abandoned.add(report(failure(interruption(", and ignores the interrupt", null), true))));
        tell(new RunMessage.Wake());
    }

    private Exception interruption(String more, @Nullable Throwable thrown) {
        Exception why = cancelled
                ? new CancellationException("It was cancelled" + more)
                : new TimeoutException("It took over " + plan.timeLimit() + more);
        if (thrown != null) {
            why.addSuppressed(thrown); // it shows where the step was
        }
        return why;
    }

    private void tell(RunMessage message) {
        try {
            var _ = host.run(ticket.run()).tell(message); // a refusal is logged as a dead letter
        } catch (StoreException e) {
            warn("may not have heard of its abandoned step \"" + plan.name() + "\"", e);
        }
    }

    /** Decides what follows a failed attempt. An undo is always tried again. */
    private Ending failure(Throwable thrown, boolean mayRetry) {
        if (!cancelled) {
            warn("had a failed attempt of " + (undo ? "the undo of" : "the step") + " \"" + plan.name() + "\"", thrown);
        }
        if (undo) {
            return new Ending.Threw(Fault.of(thrown), endlessBackoff(failuresBefore + 1));
        }
        Ending ending = new Ending.Threw(Fault.of(thrown), History.NEVER);
        try {
            if (mayRetry) {
                ending = plan.retries()
                        .after(
                                failuresBefore + 1,
                                sameOnEveryNode(thrown),
                                scheduler.random().nextDouble());
            }
        } catch (RuntimeException | Error e) {
            warn("does not retry \"" + plan.name() + "\", as its retry policy threw", e);
        }
        boolean last = ending instanceof Ending.Threw threw && threw.retryAfter() == History.NEVER;
        return last && plan.isTransaction() ? settle(ending) : ending;
    }

    /** Whether a step is tried again must not depend on whether the actor that it asked ran on this node. */
    private Throwable sameOnEveryNode(Throwable thrown) {
        if (thrown instanceof AskException ask
                && (ask.reason() == AskException.Reason.FAILED || ask.reason() == AskException.Reason.CRASHED)
                && ask.getCause() != null
                && plan.retries().retryable() != null) {
            return new AskException(
                    ask.reason(),
                    ask.mayHaveRun(),
                    String.valueOf(ask.getMessage()),
                    host.node().asSeenRemotely(ask.getCause()));
        }
        return thrown;
    }

    /** Makes sure that a transaction has not committed, and never will, before its step fails (D11). */
    private Ending settle(Ending failure) {
        Thread self = Thread.currentThread();
        long limit = Target.nanos(host.mailContext().limits().ask(), "timeout");
        Clock.Alarm timeout = scheduler.timeouts().schedule(limit, () -> scheduler.interrupt(self));
        try {
            return plan.settle(ticket.key())
                    .<Ending>map(
                            done -> new Ending.Succeeded(plan.results().encodeResult(done.result(), host.references())))
                    .orElse(failure);
        } catch (Exception e) {
            warn("cannot tell yet whether the step \"" + plan.name() + "\" has committed", e);
            return held(e);
        } finally {
            timeout.cancel();
            Thread.interrupted();
        }
    }

    /** Returns the ending of an attempt that Troupe could not make or judge. It is made again, and not counted. */
    private Ending held(Throwable cause) {
        return new Ending.Held(Fault.of(cause), endlessBackoff(number));
    }

    private long endlessBackoff(int failures) {
        return Micros.of(ENDLESS.delay(failures, scheduler.random().nextDouble()), "backoff");
    }

    private Report report(Ending ending) {
        long took = Math.max(0, scheduler.clock().nanoTime() - startNanos) / 1000;
        return new Report(ticket.key(), number, took, ending);
    }

    private void warn(String what, @Nullable Throwable cause) {
        host.log().warn(ticket.run(), what, cause);
    }
}
