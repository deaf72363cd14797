package dev.troupe.durable.client;

import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.Placement;
import org.jspecify.annotations.Nullable;

/** How a sender on this node reaches entities. No method blocks. */
public interface Router {
    /** Returns what decides where entities run. */
    Placement placement();

    /** Returns the codec of a type's messages, or null unless this node runs the type. */
    @Nullable
    Codec<Object> hostedMessages(String type);

    /** Returns what writes and delivers the messages of applications' transactions. */
    Intake intake();

    /** Returns whether all mail is refused. */
    boolean isClosed();

    /** Tells an entity, wherever it runs, that it has mail from a commit. */
    default void wake(Address entity, long commit) {
        placement()
                .route(entity, () -> {
                    throw new IllegalStateException("A wake-up holds no message");
                })
                .deliver(new Envelope(new Placement.WakeUp(commit), null), Target.NEVER_FULL, ThreadContext.current());
    }
}
