package dev.troupe.durable.client;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.intake.JoinedTransaction;
import dev.troupe.durable.turn.OutgoingMessage;

/** A tell within the application's transaction (D10). */
final class JoinedTell {
    private JoinedTell() {}

    /** Writes a message. A failure throws, since a caller who overlooked a false would commit without the message. */
    static boolean write(EntityPid<?> to, Envelope envelope, JoinedTransaction transaction, ThreadContext context) {
        if (envelope instanceof AskHolder askHolder && !askHolder.markAllSeen()) {
            envelope.discard(to, DeadLetter.Reason.ABANDONED, null);
            return false;
        }
        AskHolder asks = OutgoingMessage.holdAsks(envelope, to.mailContext());
        try {
            if (to.router.isClosed()) {
                throw new StoreException("The store is closed, so roll your transaction back");
            } else if (!to.router.placement().awaitOwnAsks(to.address, context)) {
                throw new StoreException("The sender's earlier ask has not reached " + to.path());
            }
            // On SQLite a wait could never end. The writer has those messages now, so it stores them before
            // it moves this.
            var _ = UnstoredBulk.of(to.node).awaitOwn(to.address, null, 0);
            transaction.send(to.encode(envelope));
            return true;
        } catch (RuntimeException e) {
            (asks != null ? asks : envelope).discard(to, DeadLetter.Reason.UNREACHABLE, e);
            throw e;
        }
    }
}
