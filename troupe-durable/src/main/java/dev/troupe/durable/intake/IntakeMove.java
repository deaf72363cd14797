package dev.troupe.durable.intake;

import dev.troupe.core.spi.trace.Trace;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.store.IntakeTable;
import dev.troupe.durable.store.IntakeTable.Sent;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredMessage;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.turn.OutgoingMessage;
import org.jspecify.annotations.Nullable;

/** Turns rows of the intake table into mail, in one commit of the node's writer. */
final class IntakeMove extends Effects {
    private @Nullable StoreException failure; // published by the completion

    IntakeMove(NodeContext node, int generation) {
        super(node, null, generation);
    }

    /**
     * Adds a row.
     *
     * @param codec decodes its message, so that a receiver on this node need not read it again
     */
    void add(long sender, Sent row, @Nullable Codec<Object> codec) {
        add(IntakeTable.moved(sender, row.id()));
        boolean hasId = row.token().length > 0;
        Change mail = Mail.send(row.to(), hasId ? row.token() : null, hasId ? row.digest() : null, row.data());
        try {
            StoredMessage stored = StoredMessage.of(row.data());
            Object message = codec == null ? null : codec.decode(stored.message(), node.references());
            MessageIds.Key key = codec == null || message == null || stored.messageId() == null
                    ? null
                    : MessageIds.Key.of(row.to(), codec, message, stored.messageId());
            send(new OutgoingMessage(row.to(), message, stored, key, mail));
        } catch (IllegalArgumentException unreadable) { // its receiver deals with that, as for any mail
            send(new OutgoingMessage(
                    row.to(), null, new StoredMessage(new Trace(0, 0, 0, false), null, new byte[0]), null, mail));
        }
    }

    /** Blocks until it is stored, or throws {@link StoreException}. */
    void store() {
        node.committer().submit(this);
        await(node.mailContext());
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    protected void failed(StoreException cause, boolean mayBeStored) {
        failure = cause;
    }
}
