package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.annotation.Internal;

/**
 * What the meter needs to hear beyond an {@link Observer}'s events. Unlike an observer, it does not see what is sent.
 */
@Internal
public interface Measurements extends Observer {
    /** An envelope is about to enter a mailbox. */
    void queuing(Envelope envelope, ThreadContext context);

    /** A message for this address was not handled. */
    void undelivered(Target<?> target, DeadLetter letter);

    /** The meter's state for one thread. */
    @Internal
    interface PerThread {
        /** An actor of this type has handled a message. */
        void countHandled(int typeIndex);

        /** The thread will run no more turns. */
        void threadEnded();
    }
}
