package dev.troupe.durable.turn;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A tell to an actor that is not durable, which waits for a commit. Only an {@link Outbox} releases it, as that blocks. */
public record HeldTell(Target<?> target, Envelope envelope, long maxWaitNanos) implements HeldOutput {
    private static final Logger log = LoggerFactory.getLogger(HeldTell.class);

    @Override
    public void release() {
        try {
            target.deliver(envelope, maxWaitNanos, ThreadContext.current());
        } catch (RuntimeException e) {
            log.error("A durable actor's message to {} could not be sent", target, e);
        }
    }

    @Override
    public void drop(AskException.Reason reason, String text, Throwable cause) {
        if (envelope instanceof AskHolder askHolder) {
            askHolder.release(reason, text, cause);
        }
    }
}
