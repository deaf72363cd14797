package dev.troupe.durable.intake;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.turn.OutgoingMessage;
import java.sql.SQLException;

/** An application's transaction on the store's database. Only the thread that runs the transaction uses it. */
public final class JoinedTransaction {
    private final Intake intake;
    private final Session session;
    private final String tablePrefix;

    JoinedTransaction(Intake intake, Session session, String tablePrefix) {
        this.intake = intake;
        this.session = session;
        this.tablePrefix = tablePrefix;
    }

    /** Writes a message through the transaction's connection, or throws {@link StoreException}. */
    public void send(OutgoingMessage message) {
        try {
            intake.insert(session, tablePrefix, message);
        } catch (SQLException e) {
            throw new StoreException(
                    "Could not write the message to " + message.to().path()
                            + " in your transaction, so roll that back: " + e.getMessage(),
                    e);
        }
    }

    /** Returns whether the transaction that the connection is in now has sent to an entity, and not taken that back. */
    boolean hasSent(Address entity) {
        try {
            return intake.hasSent(session, tablePrefix, entity);
        } catch (SQLException e) {
            throw new StoreException("Your transaction has failed, so roll it back: " + e.getMessage(), e);
        }
    }
}
