package dev.troupe.core.spi.mail;

import dev.troupe.AskException;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An ask whose outcome completes a future, on a thread of its own, since the future's callbacks are user code. */
public final class FutureAsk<R extends @Nullable Object> extends Ask<R> {
    final CompletableFuture<R> future = new CompletableFuture<>() {
        @Override
        public boolean cancel(boolean mayInterrupt) {
            boolean cancelled = super.cancel(mayInterrupt);
            abort(AskException.Reason.INTERRUPTED, "The future was cancelled", null);
            return cancelled;
        }
    };

    private final MailContext mailContext;
    private Clock.@Nullable Alarm timeout; // set before the request is sent

    FutureAsk(MailContext mailContext, @Nullable Trace trace) {
        super(trace);
        this.mailContext = mailContext;
    }

    /** Sends the request. The timeout is set first, so that the asker need not touch this object after the receiver. */
    void sendTo(Target<?> target, long timeoutNanos, ThreadContext context) {
        var deadline = new Deadline(target, timeoutNanos);
        if (!isDone()) {
            timeout = mailContext.scheduler().timeouts().schedule(timeoutNanos, deadline);
        }
        boolean queued;
        try {
            queued = target.send(this, timeoutNanos, context);
        } finally {
            deadline.sent = true;
        }
        if (!queued && isDone()) {
            complete(); // nobody else has the future yet, so this runs no callback
        }
    }

    @Override
    protected void ended() {
        mailContext.callBack(this::complete);
        if (timeout != null) {
            timeout.cancel(); // last, so that the deadline completes the future if the line above throws
        }
    }

    private final class Deadline implements Clock.Deadline {
        private static final long SENDER_GRACE_NANOS = 1_000_000;

        private final Target<?> target;
        private final long timeoutNanos;
        private volatile boolean sent;

        Deadline(Target<?> target, long timeoutNanos) {
            this.target = target;
            this.timeoutNanos = timeoutNanos;
        }

        @Override
        public void run() {
            if (!sent) { // the sender's wait for room is timing out too, and MAILBOX_FULL says more
                mailContext.scheduler().timeouts().schedule(SENDER_GRACE_NANOS, this);
            } else if (!timeOut(target, timeoutNanos)) {
                mailContext.callBack(FutureAsk.this::complete);
            }
        }

        @Override
        public void abandon() {
            abort(AskException.Reason.STOPPED, "The system closed before " + target.path() + " answered", null);
        }
    }

    private void complete() {
        Failed failure = failure();
        if (failure == null) {
            future.complete(result());
        } else {
            future.completeExceptionally(failure.exception());
        }
    }
}
