package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Work that a thread does on an actor's behalf. It counts as inside the system. */
public interface BackgroundWork {
    /** Returns the actor's address. */
    Target<?> owner();

    /** Returns whether the actor no longer wants to hear of it. Called in the actor's turn. */
    boolean isCancelled();

    /** What the work tells its own actor. It does not arrive once the work is cancelled. */
    final class Report extends AskHolder {
        private @Nullable BackgroundWork
                backgroundWork; // null once it has arrived, though it may be stashed and opened again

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
