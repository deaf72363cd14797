package dev.troupe.durable.entity;

import static java.util.Objects.requireNonNullElse;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.Recipient;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.spi.PipedWork;
import dev.troupe.durable.turn.HeldOutput;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Piped work, and then its outcome. It starts when its turn is stored. The outcome takes its horizon when the work ends,
 * so what the work told its actor goes first (G2).
 */
final class Pipe<R extends @Nullable Object> extends EntityEnvelope implements PipedWork, HeldOutput {
    /** The work, which is given its own pipe. */
    interface Work<R extends @Nullable Object> {
        R run(Pipe<R> pipe) throws Exception;
    }

    final String name;

    private final Entity entity;
    private final Work<R> work;
    private final BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage;
    private final AtomicBoolean taken = new AtomicBoolean(); // by whoever reports: a fork may throw though it started
    private volatile boolean cancelled;
    private volatile @Nullable Thread thread; // written before the thread's look at `cancelled`
    private final AtomicReference<CrashGuard.@Nullable Permit> permit = new AtomicReference<>();
    private @Nullable Consumer<Runnable> gate; // set before the turn is submitted
    private boolean arrived;
    private @Nullable DurableTurn begun; // from `toMessage` until the handler

    // Written by the work's thread, and published by the mailbox.
    private @Nullable R result;
    private @Nullable Throwable error;

    Pipe(
            Entity entity,
            String name,
            Trace trace,
            Work<R> work,
            BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        super(null, trace, NO_HORIZON);
        this.entity = entity;
        this.name = name;
        this.work = work;
        this.toMessage = toMessage;
    }

    /**
     * Runs an application's work, watched as a turn is.
     *
     * @param resumed whether {@code recovered} has started it again, in which case it fails if it keeps killing the process
     */
    R runWatched(Callable<R> code, boolean resumed) throws Exception {
        if (resumed) {
            CrashGuard.Permit granted = entity.context.suspects().enter(entity.address(), "pipe " + name);
            closeAfterOutcome(granted);
            if (granted.isSetAside()) {
                throw new IllegalStateException(CrashGuard.REASON);
            }
        }
        try (var _ = entity.node
                .mailContext()
                .watch(() -> "The pipe " + Paths.quote(name) + " of "
                        + entity.address().path())) {
            return code.call();
        }
    }

    @Override
    public void closeAfterOutcome(CrashGuard.Permit granted) {
        permit.set(granted);
    }

    private void closePermit() {
        CrashGuard.Permit held = permit.getAndSet(null);
        if (held != null) {
            held.close();
        }
    }

    /** See {@link dev.troupe.durable.spi.TurnExtension#pipeBehind}. */
    void waitFor(Consumer<Runnable> opener) {
        gate = opener;
    }

    @Override
    public void release() {
        if (cancelled) {
            return;
        } else if (gate == null) {
            start();
        } else {
            gate.accept(this::start);
        }
    }

    private void start() {
        try {
            entity.node.mailContext().fork(this::perform);
        } catch (RuntimeException | Error e) { // its turn is stored and cannot crash any more, so this is the outcome
            if (taken.compareAndSet(false, true)) {
                error = e;
                report(ThreadContext.current());
            }
        }
    }

    private void perform() {
        thread = Thread.currentThread();
        if ((cancelled && gate == null) || !taken.compareAndSet(false, true)) {
            return;
        }
        ThreadContext turn = ThreadContext.current();
        turn.runBackgroundWork(this, trace(entity.node.mailContext()));
        try {
            result = work.run(this);
        } catch (Throwable e) {
            error = e;
        }
        report(turn);
    }

    private void report(ThreadContext turn) {
        horizon = entity.node.committer().horizon();
        entity.actor().deliver(this, Target.NEVER_FULL, turn);
    }

    void cancel() {
        cancelled = true;
        Thread worker = thread;
        if (worker != null) {
            entity.node.mailContext().scheduler().interrupt(worker);
        }
    }

    @Override
    public boolean enter(Recipient owner) {
        if (cancelled) {
            closePermit();
        }
        return !cancelled;
    }

    @Override
    public @Nullable Object arrive(Recipient owner) {
        // A failure may be the shutdown's own doing, and must not be stored as the work's.
        if (!entity.pipes.end(this)
                || (error != null && entity.context.services().isClosing())) {
            closePermit();
            return null;
        }
        entity.opener.closeAfterTurn(requireNonNullElse(permit.getAndSet(null), SuspectTracker.FREE));
        ThreadContext current = ThreadContext.current();
        var turn = DurableTurn.of(entity, this);
        current.holdOutputs(turn); // the function is the first part of the turn (D2)
        try {
            setMessage(Objects.requireNonNull(toMessage.apply(result, error), "A pipe's function returned null"));
        } catch (Throwable crash) {
            turn.crashed(crash);
            throw crash;
        } finally {
            current.holdOutputs(null);
        }
        begun = turn;
        arrived = true;
        return message();
    }

    /** Returns the turn that began with the function that made the message. */
    DurableTurn takeTurn() {
        DurableTurn turn = Objects.requireNonNull(begun);
        begun = null;
        return turn;
    }

    /** The other pipes start again after the crash, and so may this one, to crash again. */
    @Override
    public long crashed(Recipient owner, Throwable cause) {
        return entity.pipes.isEmpty() ? 0 : entity.backoff(entity.type.settings().attempts);
    }

    @Override
    protected void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        closePermit();
        if (arrived) {
            MailContext mailContext = target.mailContext();
            new Envelope(message(), trace(mailContext)).discard(target, reason, cause);
        }
    }

    @Override
    public Target<?> owner() {
        return Target.of(entity.self());
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }
}
