package dev.troupe.durable.commit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.StoreException;
import org.jspecify.annotations.Nullable;

/** Work that one of the store's threads does once. One other thread may wait for it. */
public class Completion implements Wait {
    private volatile boolean done;
    private volatile @Nullable Thread waiter; // written before the waiter's last look at `done`

    /** Creates one that is not done. */
    public Completion() {}

    /** Marks it done, and wakes the waiter. */
    public final void complete(MailContext mailContext) {
        done = true;
        Thread thread = waiter;
        if (thread != null) {
            mailContext.unpark(thread);
        }
    }

    /** Blocks until it is done, the time is up or this thread is interrupted. */
    public final Outcome await(MailContext mailContext, long timeoutNanos) {
        return done
                ? Outcome.OVER
                : ThreadContext.current()
                        .await(
                                mailContext,
                                this,
                                mailContext.scheduler().timeouts().nanoTime(),
                                timeoutNanos);
    }

    /** Blocks until it is done, or throws {@link StoreException} if this thread is interrupted. */
    public final void await(MailContext mailContext) {
        if (await(mailContext, Target.FOREVER) != Outcome.OVER) {
            throw new StoreException("Interrupted while waiting for the store");
        }
    }

    @Override
    public final boolean getAsBoolean() {
        return done;
    }

    @Override
    public final void beforePark() {
        waiter = Thread.currentThread();
    }

    @Override
    public final String describe() {
        return "the store";
    }
}
