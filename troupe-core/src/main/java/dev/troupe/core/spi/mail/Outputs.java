package dev.troupe.core.spi.mail;

import org.jspecify.annotations.Nullable;

/** Holds back what a turn sends, to be released later or dropped. See {@link ThreadContext#holdOutputs}. */
public interface Outputs {
    /** Holds a tell, and returns its result. To release it, give {@link Envelope#of} it to {@link Target#deliver}. */
    <T> boolean holdTell(Target<T> target, T message, long maxWaitNanos);

    /** Holds an answer. To release it, call {@link Ask#answer}. */
    <R extends @Nullable Object> void holdAnswer(Ask<R> ask, R value);

    /** Holds a {@code Reply.fail}. To release it, call {@link Ask#refuse}. */
    void holdRefusal(Ask<?> ask, Throwable cause);

    /**
     * Hears that an ask which was {@linkplain Ask#divert diverted} here is given up after a handler saw it, even if it
     * had ended already. It runs on any thread, and must not block or run user code.
     */
    default void aborted(Ask.Failed failure) {}

    /**
     * Returns whether the reply to a diverted ask is wanted even if its asker has given up. Its holder then keeps it,
     * and its end is {@link #aborted}. Call {@link Ask#leaveHolders} once this has turned false, which is for good.
     */
    default boolean awaitsReply() {
        return false;
    }

    /** Runs before the turn asks, and may throw to forbid it. */
    void beforeAsk(Target<?> target);
}
