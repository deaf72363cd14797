package dev.troupe.workflow.run;

import dev.troupe.Backoff;
import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.workflow.history.Entry;
import dev.troupe.workflow.history.Fault;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.Outcome;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Report;
import java.time.Duration;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a step or its undo, as piped work. At its timeout it is interrupted. If it has not ended a second later
 * it is abandoned: the run goes on, and hears of it if it ever ends.
 */
final class Attempt<R extends @Nullable Object> implements Callable<Report> {
    // I1: the slot is given back once, by whoever moves the phase from RUNNING or LATE.
    // I2: the timeout interrupts the thread only while the phase is RUNNING.
    private static final long GRACE_NANOS = 1_000_000_000;
    private static final Backoff UNDO_BACKOFF = Backoff.exponential(Duration.ofMillis(100), Duration.ofMinutes(1));

    private enum Phase {
        NEW,
        RUNNING,
        LATE,
        ABANDONED,
        OVER
    }

    private final Registration<?, ?> workflow;
    private final Scheduler scheduler;
    private final DurablePid<RunMessage> run;
    private final StepPlan<R> plan;
    private final String key;
    private final boolean undo;
    private final int number;
    private final int failuresBefore;
    private final byte @Nullable [] result;
    private final Queue<Report> abandoned;
    private volatile @Nullable BackgroundWork pipe;

    // Guarded by this.
    private Phase phase = Phase.NEW;
    private boolean withdrawn;
    private @Nullable Thread inLine;
    private Clock.@Nullable Alarm alarm;

    /** Creates the attempt that the entry has open. If it is abandoned, its report goes to the queue. */
    Attempt(
            Registration<?, ?> workflow,
            DurablePid<RunMessage> run,
            StepPlan<R> plan,
            String key,
            Entry entry,
            Queue<Report> abandoned) {
        this.abandoned = abandoned;
        this.workflow = workflow;
        this.run = run;
        this.plan = plan;
        this.key = key;
        scheduler = workflow.mailContext().scheduler();
        undo = entry.undo() == Entry.Undo.RUNNING;
        number = entry.attempts();
        failuresBefore = entry.failures();
        result = entry.result();
    }

    /** Has it begin once the turn is stored. */
    void pipe(TurnExtension turn) {
        pipe = turn.pipeBesideTimers(
                key,
                this,
                (report, error) -> report != null ? report : report(0, Objects.requireNonNull(error), History.NEVER));
    }

    @Override
    public Report call() throws InterruptedException {
        if (!enter()) {
            return new Report(key, number, 0, new Outcome.Failure(Fault.of("It was withdrawn"), true), History.NEVER);
        }
        long start = scheduler.clock().nanoTime();
        byte[] value = null;
        Throwable thrown = null;
        boolean performed = false;
        try {
            if (undo) {
                plan.takeBack(key, result, workflow.references());
            } else {
                R returned = plan.perform(key);
                performed = true;
                value = plan.results().encodeResult(returned, workflow.references());
            }
        } catch (Throwable e) {
            thrown = e;
        }
        long took = (scheduler.clock().nanoTime() - start) / 1000;
        Phase left = leave();
        Thread.interrupted();
        boolean disowned = Objects.requireNonNull(pipe).isCancelled(); // the run has moved, or was loaded afresh
        if ((disowned || left == Phase.ABANDONED) && !undo && !workflow.isClosing()) {
            workflow.mailContext()
                    .fork(() -> tell(new RunMessage.Straggled(key))); // what a cancelled pipe tells is dropped
        }
        if (disowned) {
            throw new InterruptedException("Nobody waits for this attempt");
        }
        if (left != Phase.RUNNING) {
            return failure(took, timedOut(thrown), true);
        }
        return thrown == null
                ? new Report(key, number, took, new Outcome.Value(value), History.NEVER)
                : failure(took, thrown, !performed);
    }

    /** Takes a slot and starts the clock, or returns false if it was withdrawn before it had one. */
    private boolean enter() throws InterruptedException {
        Thread thread = Thread.currentThread();
        if (!workflow.slots().takeOrQueue() && !standInLine(thread)) {
            return false;
        }
        synchronized (this) {
            phase = Phase.RUNNING;
            alarm = scheduler.timeouts().schedule(Target.nanos(plan.timeLimit(), "timeout"), () -> expire(thread));
        }
        return true;
    }

    private boolean standInLine(Thread thread) throws InterruptedException {
        synchronized (this) {
            inLine = thread;
            if (withdrawn) {
                scheduler.interrupt(thread);
            }
        }
        boolean served = workflow.slots().awaitTurn();
        synchronized (this) {
            inLine = null;
            if (served && !withdrawn) {
                return true;
            } else if (!served && !withdrawn) {
                throw new InterruptedException("The step was still in line");
            }
        }
        if (served) {
            workflow.slots().release();
        }
        Thread.interrupted();
        return false;
    }

    private Phase leave() {
        Phase left;
        synchronized (this) {
            left = phase;
            phase = Phase.OVER;
            Objects.requireNonNull(alarm).cancel();
        }
        if (left != Phase.ABANDONED) {
            workflow.slots().release();
        }
        return left;
    }

    private synchronized void expire(Thread thread) {
        if (phase == Phase.RUNNING) {
            phase = Phase.LATE;
            alarm = scheduler.timeouts().schedule(GRACE_NANOS, () -> scheduler.fork(this::abandon));
            scheduler.interrupt(thread);
        }
    }

    private void abandon() {
        synchronized (this) {
            if (phase != Phase.LATE) {
                return;
            }
            phase = Phase.ABANDONED;
        }
        workflow.slots().release();
        var timeout = new TimeoutException("It took over " + plan.timeLimit() + ", and ignores the interrupt");
        abandoned.add(failure(Micros.of(plan.timeLimit(), "timeout") + GRACE_NANOS / 1000, timeout, true));
        tell(new RunMessage.Wake());
    }

    private TimeoutException timedOut(@Nullable Throwable thrown) {
        var timeout = new TimeoutException("It took over " + plan.timeLimit());
        if (thrown != null) {
            timeout.addSuppressed(thrown); // it shows where the step was
        }
        return timeout;
    }

    private void tell(RunMessage message) {
        try {
            var _ = run.tell(message); // a refusal is logged as a dead letter
        } catch (StoreException e) {
            workflow.warn(run.id(), "may not have heard of its abandoned step \"" + plan.name() + "\"", e);
        }
    }

    private Report failure(long took, Throwable thrown, boolean mayRetry) {
        workflow.warn(
                run.id(), "failed in " + (undo ? "the undo of" : "the step") + " \"" + plan.name() + "\"", thrown);
        long retryAfter = History.NEVER;
        try {
            if (mayRetry && !undo) {
                retryAfter = plan.retryAfter(
                        failuresBefore + 1, thrown, scheduler.random().nextDouble());
            }
        } catch (RuntimeException | Error e) {
            workflow.warn(run.id(), "does not retry \"" + plan.name() + "\", as its retry policy threw", e);
        }
        return report(took, thrown, retryAfter);
    }

    /** Returns the report of a failure. An undo is always tried again. */
    private Report report(long took, Throwable thrown, long retryAfter) {
        long wait = undo
                ? Micros.of(
                        UNDO_BACKOFF.delay(
                                failuresBefore + 1, scheduler.random().nextDouble()),
                        "backoff")
                : retryAfter;
        return new Report(key, number, took, new Outcome.Failure(Fault.of(thrown), false), wait);
    }

    synchronized boolean isInLine() {
        return inLine != null;
    }

    /** Has it give up, and report that as cancelled, if it is in line or has to join it. */
    synchronized void withdraw() {
        withdrawn = true;
        if (inLine != null) {
            scheduler.interrupt(inLine);
        }
    }
}
