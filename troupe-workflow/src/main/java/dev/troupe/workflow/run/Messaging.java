package dev.troupe.workflow.run;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.commit.Completion;
import dev.troupe.workflow.Step;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends the messages of steps and of handles. */
public final class Messaging {
    private static final Duration UNTIL_INTERRUPTED = Duration.ofNanos(Target.FOREVER); // by the step's timeout
    private static final long FIRST_PAUSE_NANOS = 10_000_000;
    private static final long LONGEST_PAUSE_NANOS = 500_000_000;

    private Messaging() {}

    /** See {@link Step#ask}. */
    public static <T, R extends @Nullable Object> Step.Work<R> ask(Pid<T> actor, Function<Reply<R>, T> request) {
        requireNonNull(actor, "The actor is null");
        requireNonNull(request, "The request is null");
        return key -> actor instanceof DurablePid<T> durable
                ? insist(durable.withId(key), request, UNTIL_INTERRUPTED)
                : actor.ask(request, UNTIL_INTERRUPTED);
    }

    /** See {@link Step#tell}. */
    public static <T> Step.Action tell(Pid<T> actor, T message) {
        requireNonNull(actor, "The actor is null");
        requireNonNull(message, "The message is null");
        return key -> {
            if (!(actor instanceof DurablePid<T> durable ? durable.withId(key) : actor).tell(message)) {
                throw new IllegalStateException(actor.path() + " did not take the message");
            }
        };
    }

    /** Makes a request that is safe to repeat, and makes it again for as long as its entity is moving or out of reach. */
    static <T, R extends @Nullable Object> R insist(Pid<T> entity, Function<Reply<R>, T> request, Duration timeout) {
        Target<T> target = Target.of(entity);
        Clock clock = target.mailContext().scheduler().timeouts();
        long limit = Target.nanos(timeout, "timeout");
        long start = clock.nanoTime();
        long left = limit;
        boolean mayHaveRun = false;
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            try {
                return entity.ask(request, Duration.ofNanos(left));
            } catch (AskException e) {
                boolean passing =
                        e.reason() == AskException.Reason.STOPPED || e.reason() == AskException.Reason.UNREACHABLE;
                mayHaveRun |= e.mayHaveRun();
                if (!passing || target.isClosed() || target.mailContext().isClosing()) {
                    throw mayHaveRun == e.mayHaveRun() ? e : new AskException(e.reason(), true, e.toString(), e);
                }
                left = Math.max(0, limit - (clock.nanoTime() - start));
                var _ = Completion.poll(target.mailContext(), entity.path(), Math.min(pause, left), target::isClosed);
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
