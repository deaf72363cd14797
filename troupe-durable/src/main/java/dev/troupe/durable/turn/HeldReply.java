package dev.troupe.durable.turn;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import org.jspecify.annotations.Nullable;

/** An answer or a refusal that waits for a commit. */
public record HeldReply<R extends @Nullable Object>(Ask<R> ask, R value, Ask.@Nullable Failed refusal)
        implements HeldOutput {
    /** Returns the reply that {@code Reply.fail} makes. */
    @SuppressWarnings("unchecked") // there is no value
    public static HeldReply<@Nullable Object> refusing(Ask<?> ask, Throwable cause) {
        return new HeldReply<@Nullable Object>((Ask<@Nullable Object>) ask, null, ask.refusal(cause));
    }

    @Override
    public void release() {
        if (refusal == null) {
            ask.answer(value);
        } else {
            ask.abort(refusal);
        }
    }

    @Override
    public void drop(AskException.Reason reason, String text, Throwable cause) {
        ask.abort(reason, text, cause);
    }
}
