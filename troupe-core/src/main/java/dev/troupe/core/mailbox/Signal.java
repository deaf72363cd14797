package dev.troupe.core.mailbox;

import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/** An envelope with no message. It activates an actor, marks a position in its mailbox, or stands for a hook's turn. */
public sealed class Signal extends Envelope {
    /** Creates a signal for a mailbox. */
    public Signal(@Nullable LocalActor<?> receiver, @Nullable Trace trace) {
        super(null, trace);
        this.receiver = receiver;
    }

    /** Creates a signal that an actor cannot do without, waiting for memory if need be. */
    public static Signal of(LocalActor<?> receiver, @Nullable Trace trace) {
        while (true) {
            try {
                return new Signal(receiver, trace);
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
    }

    /** Returns the envelope after which an activation that starts from this signal reads on. */
    public Envelope position() {
        return this;
    }

    /** Where an activation left off. It is never in the mailbox itself. */
    public static final class Bookmark extends Signal {
        private final Envelope position;

        /** Marks the last envelope taken. */
        public Bookmark(Envelope position) {
            super(position.receiver, null);
            this.position = position;
        }

        @Override
        public Envelope position() {
            return position;
        }
    }

    /** The last envelope of a closed mailbox. */
    public static final class End extends Signal {
        /** Whether the actor is gone, so that an entity's next message may start another. */
        volatile boolean retired;

        End(Mailbox<?> mailbox) {
            super(mailbox, null);
        }
    }
}
