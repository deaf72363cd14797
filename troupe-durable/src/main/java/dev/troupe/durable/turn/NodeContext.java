package dev.troupe.durable.turn;

import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.commit.Lease;
import dev.troupe.durable.commit.Reader;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What every part of one node shares.
 *
 * @param references how stored values hold pids and replies
 * @param logLimit limits the log lines about entities
 * @param mail hears of each message that this node has stored
 * @param busyOutboxes counts the {@link Outbox}es that have tells left to send
 */
public record NodeContext(
        MailContext mailContext,
        Lease lease,
        Committer committer,
        Reader reader,
        References references,
        LogLimit logLimit,
        MailListener mail,
        AtomicInteger busyOutboxes) {
    /** Wakes the receivers of stored messages. */
    @FunctionalInterface
    public interface MailListener {
        /** Runs on the writer's thread, and must not block. The commit and the ordinal make the row's id. */
        void stored(OutgoingMessage message, long commit, int ordinal);
    }

    /** Returns this context with a further listener for stored messages. */
    public NodeContext alsoTelling(MailListener other) {
        MailListener both = (message, commit, ordinal) -> {
            mail.stored(message, commit, ordinal);
            other.stored(message, commit, ordinal);
        };
        return new NodeContext(mailContext, lease, committer, reader, references, logLimit, both, busyOutboxes);
    }

    /** Returns this node's own time, by which timers fire. */
    public long nowMillis() {
        return mailContext.scheduler().clock().now().toEpochMilli();
    }
}
