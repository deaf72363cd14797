package dev.troupe.core.spi.mail;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.troupe.DeadLetter;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link Pid}. Telling and asking are written here once; a subclass only decides where an envelope goes.
 *
 * @param <T> the messages
 */
public abstract class Target<T> implements Pid<T> {
    /** As a longest wait: for as long as it takes. */
    public static final long FOREVER = Long.MAX_VALUE;

    /** As a longest wait: the envelope is queued beyond the capacity, as timer, pipe and watch messages are (G5). */
    public static final long NEVER_FULL = -1;

    /**
     * As a longest wait: the envelope is queued beyond the capacity, unless the mailbox rejects overflow. It is for
     * mail from another node, whose sender is slowed afterwards; see {@link #isFull}.
     */
    public static final long WITHOUT_WAITING = -2;

    /** The {@link #typeKey} of an address that is not an actor or entity of this process. */
    public static final String OTHER_TYPE = "other";

    /** Learns that an actor has stopped. It must not block or run user code. */
    public interface Watcher {
        /** Runs once, with the crash that ended the actor, if any. */
        void stopped(@Nullable Throwable cause);

        /**
         * Returns whether it starts a local entity and keeps it from passivating. If not, it hears of a passivation.
         */
        default boolean keepsRunning() {
            return true;
        }
    }

    /** Creates a target. */
    protected Target() {}

    /** Returns the target behind a pid. */
    public static <T> Target<T> of(Pid<T> pid) {
        if (Objects.requireNonNull(pid, "The pid is null") instanceof Target<T> target) {
            return target;
        }
        throw new IllegalArgumentException(
                "Not a pid that Troupe made: " + pid.getClass().getName());
    }

    /** Returns the system that this belongs to. */
    public abstract MailContext mailContext();

    /**
     * Takes over an envelope. Callers other than {@code tell} and {@code ask} count as inside the system, so they are
     * not refused while it drains.
     *
     * @param maxWaitNanos how long to wait for room: 0 for not at all, {@link #FOREVER} or {@link #NEVER_FULL}
     * @param context the calling thread's
     * @return false if the envelope was {@link Envelope#discard discarded} instead
     */
    public abstract boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context);

    /** Refuses new mail, and stops the actor ahead of its queued mail or after it. The watcher learns when. */
    public abstract void stop(boolean afterMail, Watcher watcher);

    /** Has the watcher called when the actor stops, at once if it has. Returns what undoes that. */
    public abstract Runnable watch(Watcher watcher);

    /** Returns how many messages wait. */
    public abstract int backlog();

    /** Returns whether a sender would have to wait for room in a mailbox of this process. */
    public boolean isFull() {
        return false;
    }

    /** Returns the longest wait with which {@link #deliver} neither blocks nor overfills a mailbox. */
    public long noWait() {
        return 0;
    }

    /** Returns what the meter names the actor's type after: its class, or always the same string for its entities. */
    public Object typeKey() {
        return OTHER_TYPE;
    }

    /** Returns whether this address will never take mail again. */
    public abstract boolean isClosed();

    /** Like {@link #stop(boolean, Watcher)}, with a future for users. */
    public final CompletableFuture<Void> stop(boolean afterMail) {
        var stopped = new CompletableFuture<Void>();
        stop(afterMail, _ -> mailContext().callBack(() -> stopped.complete(null)));
        return stopped;
    }

    @Override
    public final boolean tell(T message) {
        return tell(message, FOREVER, ThreadContext.current());
    }

    @Override
    public final boolean tell(T message, Duration maxWait) {
        return tell(message, nanos(maxWait, "maxWait"), ThreadContext.current());
    }

    private boolean tell(T message, long maxWaitNanos, ThreadContext context) {
        if (message == null) {
            throw new NullPointerException("The message to " + path() + " is null");
        }
        Outputs outputs = context.outputs;
        if (outputs != null) {
            return outputs.holdTell(this, message, maxWaitNanos);
        }
        return send(context.wrap(this, message), maxWaitNanos, context);
    }

    /** Sends a user's envelope: observers see it, and it is refused if it comes from outside a closing system. */
    public final boolean send(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        MailContext mailContext = mailContext();
        if (mailContext.isIntercepting() && !mailContext.admit(this, envelope, context)) {
            envelope.discard(this, DeadLetter.Reason.STOPPED, null);
            return false;
        }
        return envelope instanceof AskHolder
                ? context.sendAskHolder(this, envelope, maxWaitNanos)
                : deliver(envelope, maxWaitNanos, context);
    }

    @Override
    public final <R extends @Nullable Object> R ask(Function<Reply<R>, T> request) {
        return ask(request, mailContext().limits().ask());
    }

    @Override
    public final <R extends @Nullable Object> R ask(Function<Reply<R>, T> request, Duration timeout) {
        long timeoutNanos = nanos(timeout, "timeout");
        ThreadContext context = ThreadContext.current();
        var ask = new BlockingAsk<R>(mailContext(), context.traceIfAny());
        long start = ask.setTimeout(mailContext().scheduler().timeouts(), timeoutNanos);
        build(ask, request, context);
        send(ask, timeoutNanos, context);
        return ask.await(this, context, start, timeoutNanos);
    }

    @Override
    public final void call(Function<Reply<@Nullable Void>, T> request) {
        this.<@Nullable Void>ask(request);
    }

    @Override
    public final void call(Function<Reply<@Nullable Void>, T> request, Duration timeout) {
        this.<@Nullable Void>ask(request, timeout);
    }

    @Override
    public final <R extends @Nullable Object> CompletableFuture<R> askAsync(Function<Reply<R>, T> request) {
        return askAsync(request, mailContext().limits().ask());
    }

    @Override
    public final <R extends @Nullable Object> CompletableFuture<R> askAsync(
            Function<Reply<R>, T> request, Duration timeout) {
        long timeoutNanos = nanos(timeout, "timeout");
        ThreadContext context = ThreadContext.current();
        var ask = new FutureAsk<R>(mailContext(), context.traceIfAny());
        ask.setTimeout(mailContext().scheduler().timeouts(), timeoutNanos);
        build(ask, request, context);
        ask.sendTo(this, timeoutNanos, context);
        return ask.future;
    }

    private <R extends @Nullable Object> void build(Ask<R> ask, Function<Reply<R>, T> request, ThreadContext context) {
        Objects.requireNonNull(request, "The request function is null");
        if (context.outputs != null) {
            context.outputs.beforeAsk(this);
        }
        ask.setRequest(request.apply(ask), context.actor());
    }

    /** Returns a user's duration in nanoseconds, or {@link #FOREVER} if it has more. It refuses a negative one. */
    public static long nanos(Duration duration, String what) {
        if (duration == null) {
            throw new NullPointerException("The " + what + " is null");
        } else if (duration.isNegative()) {
            throw new IllegalArgumentException("The " + what + " must not be negative, but got " + duration);
        }
        return NANOSECONDS.convert(duration);
    }

    @Override
    public String toString() {
        return path();
    }
}
