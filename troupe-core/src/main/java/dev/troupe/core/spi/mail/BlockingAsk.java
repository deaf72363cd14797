package dev.troupe.core.spi.mail;

import dev.troupe.AskException;
import dev.troupe.core.spi.trace.Trace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An ask for which a thread waits. While an actor does, it is that actor's edge in the {@link WaitGraph}. */
final class BlockingAsk<R extends @Nullable Object> extends Ask<R> implements Wait {
    private final MailContext mailContext;
    private volatile @Nullable Thread waiter; // written before the waiter's last look at the state

    BlockingAsk(MailContext mailContext, @Nullable Trace trace) {
        super(trace);
        this.mailContext = mailContext;
    }

    R await(Target<?> target, ThreadContext context, long startNanos, long timeoutNanos) {
        switch (context.await(mailContext, this, startNanos, timeoutNanos)) {
            case OVER -> {}
            case TIMEOUT -> timeOut(target, timeoutNanos);
            case INTERRUPTED ->
                abort(AskException.Reason.INTERRUPTED, "Interrupted while waiting for " + target.path(), null);
        }
        return result();
    }

    @Override
    protected void ended() {
        Thread thread = waiter;
        if (thread != null) {
            mailContext.unpark(thread);
        }
    }

    @Override
    public void beforePark() {
        waiter = Thread.currentThread();
    }

    @Override
    public boolean getAsBoolean() {
        return isDone();
    }

    @Override
    public List<? extends LocalActor<?>> blockers() {
        LocalActor<?> holder = holder();
        return holder == null || isDone() ? List.of() : List.of(holder);
    }

    @Override
    public String describe() {
        LocalActor<?> holder = holder();
        return holder == null ? "an answer" : "an answer from " + holder.path();
    }
}
