package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Work that a thread does on an actor's behalf. It counts as inside the system. */
public interface BackgroundWork {
    /** Returns the actor's address. */
    Target<?> owner();

    /** Returns whether the actor has cancelled the work. Called in the actor's turn. */
    boolean isCancelled();

    /** A message from the work to its own actor. It is dropped if the work is cancelled before it arrives. */
    final class Report extends AskHolder {
        /** Null once the message has arrived, since a stashed message is opened a second time. */
        private @Nullable BackgroundWork backgroundWork;

        Report(Object message, @Nullable Trace trace, BackgroundWork backgroundWork) {
            super(message, trace);
            this.backgroundWork = backgroundWork;
        }

        @Override
        public @Nullable Object open() {
            if (backgroundWork != null && backgroundWork.isCancelled()) {
                discard(receiver(), DeadLetter.Reason.CANCELLED, null);
                return null;
            }
            backgroundWork = null;
            return super.open();
        }
    }
}
