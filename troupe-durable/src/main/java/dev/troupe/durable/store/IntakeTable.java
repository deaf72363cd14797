package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import dev.troupe.durable.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Messages that were sent in applications' transactions, until a node moves them into {@link Mail} (D10).
 *
 * <p>A row's {@code sender} is the first node id of the process that wrote it, and its {@code id} counts that process's
 * sends. Only the node in {@code node} may move it. That changes only when the node is dead, so the fence makes each row
 * move once.
 */
public final class IntakeTable {
    /**
     * A row.
     *
     * @param token with the digest, that of the message's id; both are empty if it has none
     * @param data as {@link StoredMessage#data}
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Sent(long id, long node, long transaction, Address to, byte[] token, byte[] digest, byte[] data) {}

    /** Takes the sender, the id to read after, the last id to read, and a size in bytes. */
    public static final Query<Sent> PAGE = Query.page(
            "sender bigint, after bigint, last bigint",
            """
            SELECT id AS position, node, txn, type, entity, token, digest, data FROM troupe_intake
            WHERE sender = :sender AND id > :after AND id <= :last ORDER BY id LIMIT 512""",
            row -> new Sent(
                    row.number(),
                    row.number(),
                    row.number(),
                    new Address(row.text(), row.text()),
                    row.bytes(),
                    row.bytes(),
                    row.bytes()));

    /** Where an entity's unhandled messages are. */
    public enum Stage {
        INTAKE,
        MAIL
    }

    /** Takes the type and the entity. */
    public static final Query<Stage> STAGES =
            new Query<>("type text, entity text", """
            SELECT 'INTAKE' WHERE EXISTS (SELECT 1 FROM troupe_intake WHERE type = :type AND entity = :entity)
            UNION ALL SELECT 'MAIL' WHERE EXISTS (SELECT 1 FROM troupe_mail WHERE type = :type AND entity = :entity)""", row -> Stage.valueOf(row.text()));

    private static final Query<Long> SENDERS = new Query<>(
            "low bigint, high bigint",
            "SELECT DISTINCT sender FROM troupe_intake WHERE sender > :low AND sender < :high",
            Row::number);
    private static final Sql MOVED = new Sql(
            "sender bigint, row bigint", "DELETE FROM troupe_intake {rows} WHERE sender = :sender AND id = :row");

    private IntakeTable() {}

    /**
     * Inserts a row through an application's connection, and returns the number of its transaction.
     *
     * @param prefix goes before the table's name
     * @param transaction an SQL expression for that number. The database works it out, so the row's own is ignored.
     */
    public static long insert(Session session, String prefix, String transaction, long sender, Sent row)
            throws SQLException {
        return session.select(
                        "INSERT INTO " + prefix + "troupe_intake VALUES (?, ?, ?, " + transaction
                                + ", ?, ?, ?, ?, ?) RETURNING " + transaction,
                        Row::number,
                        sender,
                        row.id(),
                        row.node(),
                        row.to().type(),
                        row.to().id(),
                        row.token(),
                        row.digest(),
                        row.data())
                .getFirst();
    }

    /** Returns whether an application's open PostgreSQL transaction has a row for an entity. If it may not look, true. */
    public static boolean hasOwnRow(Session session, String prefix, long sender, long transaction, Address to)
            throws SQLException {
        String table = prefix + "troupe_intake";
        String find = "SELECT 1 FROM " + table + " WHERE sender = ? AND txn = ? AND type = ? AND entity = ? LIMIT 1";
        return session.select("SELECT 1 WHERE has_table_privilege(?, 'SELECT')", Row::number, table)
                        .isEmpty()
                || !session.select(find, Row::number, sender, transaction, to.type(), to.id())
                        .isEmpty();
    }

    /** Deletes a row whose message becomes mail in the same commit. */
    public static Change moved(long sender, long id) {
        return Change.of(MOVED, sender, id);
    }

    /** Gives a sender's rows from one node to another if the first is dead, and returns whether any changed hands. */
    public static boolean adopt(Database database, long sender, long from, long to) {
        return database.session(session -> session.update("""
                UPDATE troupe_intake SET node = ?
                WHERE sender = ? AND node = ? AND NOT EXISTS (SELECT 1 FROM troupe_node WHERE troupe_node.id = ?)""", to, sender, from, from)) > 0;
    }

    /**
     * Returns the senders that have rows, and whose first node is gone. It reads only the ranges between the live nodes'
     * ids, because the live ones leave many deleted rows, which a long transaction keeps in the index.
     */
    public static List<Long> departedSenders(Database database) {
        var gaps = new ArrayList<Object[]>();
        long low = 0;
        for (long node :
                database.reading(session -> session.select("SELECT id FROM troupe_node ORDER BY id", Row::number))) {
            gaps.add(new Object[] {low, node});
            low = node;
        }
        gaps.add(new Object[] {low, Long.MAX_VALUE});
        return database.read(SENDERS, gaps).stream().flatMap(List::stream).toList();
    }
}
