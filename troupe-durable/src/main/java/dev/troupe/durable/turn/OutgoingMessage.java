package dev.troupe.durable.turn;

import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message to a durable actor, encoded and ready to be stored.
 *
 * @param message null if only its encoded form is at hand
 * @param key null unless it has a message id
 */
public record OutgoingMessage(
        Address to,
        @Nullable Object message,
        StoredMessage stored,
        MessageIds.@Nullable Key key,
        Changes.Change change) {
    /**
     * Returns what holds the envelope's asks while its message is in the store, or null if it carries none. The receiver
     * takes them over from there (G4).
     */
    public static @Nullable AskHolder holdAsks(Envelope envelope, MailContext mailContext) {
        if (!(envelope instanceof AskHolder sent) || sent.asks().isEmpty()) {
            return null;
        }
        var holder = (AskHolder) sent.copies(1, mailContext).getFirst();
        if (holder.markAllSeen()) {
            holder.open();
        }
        return holder;
    }
}
