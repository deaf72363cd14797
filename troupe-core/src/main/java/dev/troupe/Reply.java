package dev.troupe;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where the answer to an ask goes. An actor may answer at once, keep it for a later turn, or pass it on inside a
 * message record (<a href="{@docRoot}/index.html#G4">G4</a>). Any thread may use it, and no method blocks. The first
 * outcome wins; later ones have no effect.
 *
 * <!-- given: Pid<Price> supplier -->
 * {@snippet :
 * record Price(String item, Reply<Long> reply) {}
 *
 * Actor<Price> shop = (ctx, request) -> {
 *     long cost = supplier.ask(reply -> new Price(request.item(), reply), request.reply().timeLeft());
 *     request.reply().send(2 * cost);
 * };
 * }
 *
 * @param <R> the answer
 */
public interface Reply<R extends @Nullable Object> {
    /** Answers the ask. */
    void send(R value);

    /** Fails the ask with {@link AskException.Reason#FAILED} and this cause. The actor does not crash. */
    void fail(Throwable cause);

    /** Returns whether the ask has ended, for example by its timeout, so that nobody waits for the answer. */
    boolean isDone();

    /**
     * Returns the time until the ask times out, also if it came from another node. Pass it as the timeout of further
     * asks, so that a chain of them shares its caller's time.
     *
     * @return zero once the ask has ended or is overdue, and 292 years if it has no timeout
     */
    default Duration timeLeft() {
        return isDone() ? Duration.ZERO : Duration.ofNanos(Long.MAX_VALUE);
    }
}
