package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;

/**
 * Who uses the store, and the receipts of their commits. A node's id is one incarnation and is never used again. Deleting
 * its row waits for its open commit, and fences off all later ones.
 */
public final class NodeTable {
    /** How a join ended. */
    public sealed interface Outcome {}

    /** The caller is this node now. Its first commit has {@code n} 1. */
    public record Joined(long node) implements Outcome {}

    /** Somebody whose lease still runs is in the way. The value changes with each of its heartbeats. */
    public record Held(long node, String holder, long beatAt) implements Outcome {}

    private static final Query<Long> RECEIPT = new Query<>(
            "node bigint, n bigint", "SELECT number FROM troupe_receipt WHERE node = :node AND n = :n", Row::number);
    private static final Query<Long> STANDING = new Query<>("node bigint, n bigint", """
            SELECT number FROM troupe_node me JOIN troupe_receipt last ON last.node = me.id
            WHERE me.id = :node AND last.n = :n""", Row::number);

    private NodeTable() {}

    /**
     * Joins, unless a live node is in the way: any node if the caller is solo, and otherwise a solo one (D7).
     *
     * @param former the caller's earlier incarnation, which ends here, or 0
     */
    public static Outcome join(Database database, String holder, boolean solo, long leaseMillis, long former) {
        return database.exclusively(session -> {
            session.update("DELETE FROM troupe_node WHERE id = ?", former);
            if (database.isShared()) {
                expire(session);
            } else {
                session.update("DELETE FROM troupe_node");
            }
            List<Held> others = session.select(
                    "SELECT id, holder, beat_at FROM troupe_node WHERE solo + ? > 0 ORDER BY beat_at DESC",
                    row -> new Held(row.number(), row.text(), row.number()),
                    solo ? 1 : 0);
            if (!others.isEmpty()) {
                return others.getFirst();
            }
            session.update("DELETE FROM troupe_receipt WHERE node NOT IN (SELECT id FROM troupe_node)");
            long node = session.select(
                            "INSERT INTO troupe_node (holder, solo, beat_at, lease_ms) VALUES (?, ?, {now}, ?) RETURNING id",
                            Row::number,
                            holder,
                            solo ? 1 : 0,
                            leaseMillis)
                    .getFirst();
            session.update("INSERT INTO troupe_receipt (node, n) VALUES (?, 0)", node);
            return new Joined(node);
        });
    }

    /** Deletes the nodes whose lease has lapsed, and returns their ids. A restart of PostgreSQL renews every lease. */
    public static List<Long> expire(Session session) throws SQLException {
        return session.select("""
                DELETE FROM troupe_node
                WHERE greatest(beat_at, extract(epoch FROM pg_postmaster_start_time()) * 1000) + lease_ms < {now}
                RETURNING id""", Row::number);
    }

    /** Returns the number of the newest commit. Its receipt is deleted only when there is a newer one. */
    public static long lastCommit(Session session) throws SQLException {
        return session.select("SELECT max(number) FROM troupe_receipt", Row::number)
                .getFirst();
    }

    /** Renews a lease. Returns false if the node has been declared dead. */
    public static boolean beat(Database database, long node) {
        return database.session(
                session -> session.update("UPDATE troupe_node SET beat_at = {now} WHERE id = ?", node) > 0);
    }

    /** Ends a node. */
    public static void leave(Database database, long node) {
        database.session(session -> session.update("DELETE FROM troupe_node WHERE id = ?", node));
    }

    /** Returns the number of a node's commit, if it is known to have landed. */
    public static OptionalLong receipt(Database database, long node, long n) {
        return find(database, RECEIPT, node, n);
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
        return database.read(query, List.<Object[]>of(new Object[] {node, n})).getFirst().stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }
}
