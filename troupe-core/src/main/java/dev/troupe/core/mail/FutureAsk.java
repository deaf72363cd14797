package dev.troupe.core.mail;

import dev.troupe.AskException;
import dev.troupe.core.schedule.Clock;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An ask whose outcome completes a future, on a thread of its own, since the future's callbacks are user code. */
final class FutureAsk<R extends @Nullable Object> extends Ask<R> {
    final CompletableFuture<R> future = new CompletableFuture<>() {
        @Override
        public boolean cancel(boolean mayInterrupt) {
            boolean cancelled = super.cancel(mayInterrupt);
            abort(AskException.Reason.INTERRUPTED, "The future was cancelled", null);
            return cancelled;
        }
    };

    private final Post post;
    private volatile Clock.@Nullable Alarm timeout; // written before the asker's last look at the state

    FutureAsk(Post post, @Nullable Trace trace) {
        super(trace);
        this.post = post;
    }

    /** Starts the timeout of an ask that has been sent, or reports at once that it was refused. */
    void expire(Target<?> target, long startNanos, long timeoutNanos) {
        if (!isDone()) {
            Clock clock = post.scheduler().timeouts();
            timeout = clock.schedule(timeoutNanos - (clock.nanoTime() - startNanos), new Clock.Deadline() {
                @Override
                public void run() {
                    timeOut(target, timeoutNanos);
                    post.callBack(FutureAsk.this::complete);
                }

                @Override
                public void abandon() {
                    abort(AskException.Reason.STOPPED, "The system closed before " + target.path() + " answered", null);
                }
            });
        }
        if (isDone()) {
            cancelTimeout();
            complete(); // nobody else has the future yet, so this runs no callback
        }
    }

    @Override
    protected void ended() {
        post.callBack(this::complete);
        cancelTimeout(); // afterwards, so that the deadline makes up for an answerer whose stack overflowed
    }

    private void cancelTimeout() {
        Clock.Alarm alarm = timeout;
        if (alarm != null) {
            alarm.cancel();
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
