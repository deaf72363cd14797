package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Piped work, and then its outcome. It starts when its turn is stored. The outcome takes its horizon when the work ends,
 * so what the work told its actor goes first (G2).
 */
final class Pipe<R extends @Nullable Object> extends EntityEnvelope implements BackgroundWork, Effects.Output {
    final String name;

    private final Entity entity;
    private final Callable<R> work;
    private final BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage;
    private final AtomicBoolean taken = new AtomicBoolean(); // by whoever reports: a fork may throw though it started
    private volatile boolean cancelled;
    private volatile @Nullable Thread thread; // written before the thread's look at `cancelled`
    private boolean arrived;
    private @Nullable DurableTurn begun; // from `toMessage` until the handler

    // Written by the work's thread, and published by the mailbox.
    private @Nullable R result;
    private @Nullable Throwable error;

    Pipe(
            Entity entity,
            String name,
            Trace trace,
            Callable<R> work,
            BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage) {
        super(null, trace, NO_HORIZON);
        this.entity = entity;
        this.name = name;
        this.work = work;
        this.toMessage = toMessage;
    }

    @Override
    public void release() {
        if (cancelled) {
            return;
        }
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
        if (cancelled || !taken.compareAndSet(false, true)) {
            return;
        }
        ThreadContext turn = ThreadContext.current();
        turn.runBackgroundWork(this, trace(entity.node.mailContext()));
        try {
            result = work.call();
        } catch (Throwable e) {
            error = e;
        }
        report(turn);
    }

    private void report(ThreadContext turn) {
        horizon = entity.node.committer().horizon();
        entity.cell().deliver(this, Target.NEVER_FULL, turn);
    }

    void cancel() {
        cancelled = true;
        Thread worker = thread;
        if (worker != null) {
            entity.node.mailContext().scheduler().interrupt(worker);
        }
    }

    @Override
    boolean enter(Entity owner) {
        return !cancelled;
    }

    @Override
    @Nullable
    Object arrive(Entity owner) {
        // A failure may be the shutdown's own doing, and must not be stored as the work's.
        if (!owner.pipes.end(this) || (error != null && owner.node.isClosing())) {
            return null;
        }
        ThreadContext current = ThreadContext.current();
        var turn = new DurableTurn(owner, this, current);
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

    @Override
    DurableTurn turn(Entity owner, ThreadContext current) {
        DurableTurn turn = Objects.requireNonNull(begun);
        begun = null;
        return turn;
    }

    /** The other pipes start again after the crash, and so may this one, to crash again. */
    @Override
    long crashed(Entity owner, Throwable cause) {
        return owner.pipes.isEmpty() ? 0 : owner.backoff(owner.host.definition().tuning().attempts);
    }

    @Override
    void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        if (arrived) {
            MailContext mailContext = target.mailContext();
            new Envelope(message(), trace(mailContext)).discard(target, reason, cause);
        }
    }

    @Override
    public Target<?> owner() {
        return entity.self();
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }
}
