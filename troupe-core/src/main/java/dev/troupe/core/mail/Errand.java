package dev.troupe.core.mail;

import dev.troupe.DeadLetter;
import org.jspecify.annotations.Nullable;

/** Work that a thread does on an actor's behalf. It counts as inside the system. */
public interface Errand {
    /** Returns the actor's address. */
    Target<?> owner();

    /** Returns whether the actor no longer wants to hear of it. Called in the actor's turn. */
    boolean isCancelled();

    /** What the work tells its own actor. It does not arrive once the work is cancelled. */
    final class Report extends Carrier {
        private @Nullable Errand errand; // null once it has arrived, though it may be stashed and opened again

        Report(Object message, @Nullable Trace trace, Errand errand) {
            super(message, trace);
            this.errand = errand;
        }

        @Override
        public @Nullable Object open() {
            if (errand != null && errand.isCancelled()) {
                discard(mailbox(), DeadLetter.Reason.CANCELLED, null);
                return null;
            }
            errand = null;
            return super.open();
        }
    }
}
