package dev.troupe.core.mailbox;

import dev.troupe.Actor;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.spi.mail.Envelope;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Where the owner of a mailbox keeps its progress while it works through a backlog. The mailbox's own fields share a
 * cache line with its tail, so touching them for every message would take that line from the senders each time.
 */
public final class MailboxCursor {
    private static final VarHandle TAKEN = Handles.field(MailboxCursor.class, "taken", int.class);

    volatile int taken;
    volatile boolean stale;

    /** The behaviour that gets the batch. In a local variable, a crashed one could not be freed. The owner only. */
    private @Nullable Actor<?> receiver;

    MailboxCursor(int taken) {
        TAKEN.setRelease(this, taken); // published by Mailbox.openCursor
    }

    /** Returns the behaviour that gets the batch. */
    public @Nullable Actor<?> receiver() {
        return receiver;
    }

    /** Sets that behaviour. */
    public void setReceiver(@Nullable Actor<?> behavior) {
        receiver = behavior;
    }

    /** Does what {@link Mailbox#take} does. */
    public void take(Envelope position, Envelope successor) {
        position.unlink();
        TAKEN.setRelease(this, successor.sequence); // partner: Mailbox.takenExactly
    }

    /** Returns whether the owner must look at the actor's own fields again. */
    public boolean isStale() {
        return stale;
    }
}
