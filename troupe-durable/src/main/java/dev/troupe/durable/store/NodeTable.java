package dev.troupe.durable.store;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Who uses the store, and the receipts of their commits. A node's id is one incarnation and is never used again. Deleting
 * its row waits for its open commit, and fences off all later ones.
 */
public final class NodeTable {
    /** How a join ended. */
    public sealed interface Outcome {}

    /**
     * The caller is this node now. Its first commit has {@code n} 1.
     *
     * @param storeMillis the database's clock at the join
     */
    public record Joined(long node, long storeMillis) implements Outcome {}

    /** Somebody whose lease still runs is in the way. The value changes with each of its heartbeats. */
    public record Held(long node, String holder, long beatAt) implements Outcome {
        /** Returns whether this shows a heartbeat that came after an earlier look, so that its node is alive. */
        public boolean hasBeatenSince(Held earlier) {
            return beatAt > earlier.beatAt;
        }
    }

    /**
     * The nodes that were declared dead since a node last left cleanly.
     *
     * @param lastCommit the number of the store's newest commit when the latest one was declared dead
     */
    public record UncleanExits(long inARow, long lastCommit) {}

    /** Takes any number, which it ignores, and gives one row. */
    public static final Query<UncleanExits> UNCLEAN_EXITS = new Query<>(
            "ignored bigint",
            "SELECT in_a_row, last_commit FROM troupe_unclean_exit WHERE :ignored IS NOT NULL",
            row -> new UncleanExits(row.number(), row.number()));

    // A restart of the server renews every lease. An SQLite file has one user, who holds its lock file.
    private static final String LAPSED =
            "NOT {shared} OR (beat_at + lease_ms < {now} AND {started} + lease_ms < {now})";

    private static final Query<Long> RECEIPT = new Query<>(
            "node bigint, n bigint", "SELECT number FROM troupe_receipt WHERE node = :node AND n = :n", Row::number);
    private static final Query<Long> STANDING = new Query<>("node bigint, n bigint", """
            SELECT number FROM troupe_node me JOIN troupe_receipt last ON last.node = me.id AND last.n = :n
            WHERE me.id = :node""", Row::number);

    private NodeTable() {}

    /**
     * Joins, unless a live node is in the way: any node if the caller is solo, and otherwise a solo one (D7).
     *
     * @param former the caller's earlier incarnation, which ends here, or 0
     * @param silentMillis for how long the caller has seen no heartbeat. After an outage or a failover every lease looks
     *     lapsed, so a cluster's member is declared dead here only if this is as long as its lease.
     */
    public static Outcome join(
            Database database, String holder, boolean solo, long leaseMillis, long former, long silentMillis) {
        return database.exclusively(session -> {
            session.update("DELETE FROM troupe_node WHERE id = ?", former);
            expire(session, "solo = 1 OR lease_ms <= " + silentMillis);
            Held rival = latest(session, solo ? "true" : "solo = 1");
            if (rival != null) {
                return rival;
            }
            session.repairSequences();
            long lastNode = session.select("SELECT max(node) FROM troupe_receipt", Row::number)
                    .getFirst();
            long lastCommit = lastCommit(session);
            session.update("DELETE FROM troupe_receipt WHERE node NOT IN (SELECT id FROM troupe_node)");
            Joined joined = session.select(
                            "INSERT INTO troupe_node (holder, solo, beat_at, lease_ms, format) VALUES (?, ?, {now}, ?, 2) RETURNING id, beat_at",
                            row -> new Joined(row.number(), row.number()),
                            holder,
                            solo ? 1 : 0,
                            leaseMillis)
                    .getFirst();
            long commit = session.select(
                            "INSERT INTO troupe_receipt (node, n) VALUES (?, 0) RETURNING number",
                            Row::number,
                            joined.node())
                    .getFirst();
            if (joined.node() <= lastNode || commit <= lastCommit) {
                throw new StoreException(
                        "The store's sequences are behind its data, as after logical replication, and this"
                                + " role may not move them. Have their owner run: SELECT setval('troupe_node_id_seq', max(node)),"
                                + " setval('troupe_receipt_number_seq', max(number)) FROM troupe_receipt");
            }
            return joined;
        });
    }

    /** Returns the node with the latest heartbeat, if any lease still runs. It works on every format. */
    static @Nullable Held anyLive(Session session) throws SQLException {
        return latest(session, "NOT (" + LAPSED + ")");
    }

    private static @Nullable Held latest(Session session, String condition) throws SQLException {
        List<Held> others = session.select(
                "SELECT id, holder, beat_at FROM troupe_node WHERE " + condition + " ORDER BY beat_at DESC, id",
                row -> new Held(row.number(), row.text(), row.number()));
        return others.isEmpty() ? null : others.getFirst();
    }

    /** Deletes one node if its lease has lapsed, and returns whether it had. */
    public static boolean expire(Session session, long node) throws SQLException {
        return !expire(session, "id = " + node).isEmpty();
    }

    private static List<Long> expire(Session session, String condition) throws SQLException {
        List<Long> dead = session.select(
                "DELETE FROM troupe_node WHERE (" + LAPSED + ") AND (" + condition + ") RETURNING id", Row::number);
        countUncleanExits(session, dead.size());
        return dead;
    }

    private static void countUncleanExits(Session session, int count) throws SQLException {
        if (count > 0) {
            session.update(
                    "UPDATE troupe_unclean_exit SET in_a_row = in_a_row + ?, last_commit = ?",
                    count,
                    lastCommit(session));
        }
    }

    /** Returns the number of the newest commit. Its receipt is deleted only when there is a newer one. */
    public static long lastCommit(Session session) throws SQLException {
        return session.select("SELECT max(number) FROM troupe_receipt", Row::number)
                .getFirst();
    }

    /** Renews a lease, and returns the database's clock. It is empty if the node has been declared dead. */
    public static OptionalLong beat(Database database, long node) {
        return first(database.session(session -> session.select(
                "UPDATE troupe_node SET beat_at = {now} WHERE id = ? RETURNING beat_at", Row::number, node)));
    }

    /** Ends a node cleanly, which resets the count of {@link UncleanExits}. */
    public static void leave(Database database, long node) {
        database.exclusively(session -> session.update("DELETE FROM troupe_node WHERE id = ?", node) > 0
                ? session.update("UPDATE troupe_unclean_exit SET in_a_row = 0 WHERE in_a_row > 0")
                : 0);
    }

    /** Returns the number of a node's commit, if it is known to have landed. */
    public static OptionalLong receipt(Database database, long node, long n) {
        return find(database, RECEIPT, node, n);
    }

    /**
     * Like {@link #receipt}, for a commit whose answer was lost. It rewrites the receipt, and so waits until the commit is
     * synced and replicated. A commit that is merely visible may be neither.
     */
    public static OptionalLong confirm(Database database, long node, long n) {
        return first(database.session(session -> session.select(
                "UPDATE troupe_receipt SET n = n WHERE node = ? AND n = ? RETURNING number", Row::number, node, n)));
    }

    /** Like {@link #receipt}, but only while the node is alive. This is the fence for a commit that writes nothing. */
    public static OptionalLong standing(Database database, long node, long n) {
        return find(database, STANDING, node, n);
    }

    /** Deletes a node's receipts in a range of {@code n}. */
    public static void prune(Database database, long node, long from, long before) {
        database.session(session ->
                session.update("DELETE FROM troupe_receipt WHERE node = ? AND n >= ? AND n < ?", node, from, before));
    }

    private static OptionalLong find(Database database, Query<Long> query, long node, long n) {
        return first(
                database.read(query, List.<Object[]>of(new Object[] {node, n})).getFirst());
    }

    private static OptionalLong first(List<Long> numbers) {
        return numbers.stream().mapToLong(Long::longValue).findFirst();
    }
}
