package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message to a durable actor, encoded and ready to be stored.
 *
 * @param message null if only its letter is at hand
 */
record OutgoingMessage(
        Address to, @Nullable Object message, StoredMessage letter, MessageIds.@Nullable Key key, Change change) {
    /** Encodes an envelope's message, or throws if that cannot be done. */
    static OutgoingMessage of(EntityPid<?> to, Envelope envelope) {
        Object message = envelope.message();
        Codec<Object> codec = to.codec();
        var letter = new StoredMessage(
                envelope.trace(to.mailContext()), to.messageId, codec.encode(message, to.node.references()));
        var key = to.messageId == null ? null : keyOf(to.address, codec, message, to.messageId);
        return new OutgoingMessage(to.address, message, letter, key, Mail.send(to.address, key, letter.data()));
    }

    static MessageIds.Key keyOf(Address to, Codec<Object> codec, Object message, String messageId) {
        return MessageIds.Key.of(to, codec.nameOf(message), messageId, codec.digest(message));
    }

    /**
     * Returns what holds the envelope's asks while its message is in the store, or null if it carries none. The receiver
     * takes them over from there (G4).
     */
    static @Nullable AskHolder asksOf(EntityPid<?> to, Envelope envelope) {
        if (!(envelope instanceof AskHolder askHolder) || askHolder.asks().isEmpty()) {
            return null;
        }
        var holder = (AskHolder) askHolder.copies(1, to.mailContext()).getFirst();
        if (holder.markAllSeen()) {
            holder.open();
        }
        return holder;
    }
}
