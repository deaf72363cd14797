package dev.troupe.core.mailbox;

import dev.troupe.Overflow;
import dev.troupe.Supervisor;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.spi.mail.MailContext;
import org.jspecify.annotations.Nullable;

/**
 * How an actor runs. Actors with equal settings share one instance, which keeps each of them small.
 *
 * @param mailContext the system
 * @param capacity how many messages may wait
 * @param overflow what a sender meets when that many do
 * @param supervisor who decides on a crash
 * @param idleNanos the idle time before passivation, or 0 for never
 * @param blockingProfile what the scheduler has learned of such actors
 * @param dedicated the actor's own thread, if it has one
 * @param attachment what the actor's entity table attached to it
 */
public record ActorSettings(
        MailContext mailContext,
        int capacity,
        Overflow overflow,
        Supervisor supervisor,
        long idleNanos,
        BlockingProfile blockingProfile,
        @Nullable TaskExecutor dedicated,
        @Nullable Object attachment) {
    /** Returns how many messages may wait when a tell is admitted to break a wait cycle (G6). */
    int hardLimit() {
        return capacity + Math.max(capacity, 1000);
    }
}
