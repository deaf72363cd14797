package dev.troupe.durable.intake;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.turn.OutgoingMessage;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/** An application's transaction on the store's database. Only the thread that runs the transaction uses it. */
public final class JoinedTransaction {
    private final Intake intake;
    private final Session session;
    private final String tablePrefix;
    private final Set<Address> receivers = new HashSet<>();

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
        receivers.add(message.to());
    }

    boolean hasSentTo(Address address) {
        return receivers.contains(address);
    }
}
