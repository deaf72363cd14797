package dev.troupe.workflow.step;

import dev.troupe.AskException;
import dev.troupe.Backoff;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.Scheduler;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a request that is safe to repeat, and makes it again for as long as its entity is moving or out of reach. */
public final class FailoverAsk {
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(10), Duration.ofMillis(500));

    private FailoverAsk() {}

    /** Like {@link Pid#ask(Function, Duration)}. The timeout covers all of the asks. */
    public static <T, R extends @Nullable Object> R ask(
            Pid<T> entity, Function<Reply<R>, T> request, Duration timeout) {
        Target<T> target = Target.of(entity);
        Scheduler scheduler = target.mailContext().scheduler();
        Clock clock = scheduler.timeouts();
        var retry = new Retry(scheduler, BACKOFF);
        long limit = Target.nanos(timeout, "timeout");
        long start = clock.nanoTime();
        long left = limit;
        boolean mayHaveRun = false;
        while (true) {
            try {
                return entity.ask(request, Duration.ofNanos(left));
            } catch (AskException e) {
                boolean passing =
                        e.reason() == AskException.Reason.STOPPED || e.reason() == AskException.Reason.UNREACHABLE;
                mayHaveRun |= e.mayHaveRun();
                if (!passing || target.isClosed() || target.mailContext().isClosing()) {
                    throw mayHaveRun == e.mayHaveRun() ? e : new AskException(e.reason(), true, e.toString(), e);
                }
                long pause = Math.min(retry.failed(e), Math.max(0, limit - (clock.nanoTime() - start)));
                var _ = target.mailContext().await(entity.path(), pause, target::isClosed);
                left = limit - (clock.nanoTime() - start);
                if (Thread.currentThread().isInterrupted()) {
                    throw new AskException(AskException.Reason.INTERRUPTED, mayHaveRun, "Interrupted after " + e, e);
                } else if (left <= 0) {
                    throw new AskException(AskException.Reason.TIMEOUT, mayHaveRun, "Gave up after " + e, e);
                }
            }
        }
    }
}
