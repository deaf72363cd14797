package dev.troupe.cluster.member;

import dev.troupe.cluster.net.Addresses;
import dev.troupe.durable.spi.StoreTables;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the member and shard tables. Every row refers to a row of the node table, so deleting that row, which fences the
 * node's commits, also frees all that the node held. Each statement may be repeated, or land late, without harm. The SQL
 * runs on SQLite too, for the simulated cluster.
 */
public final class MemberTables {
    private static final String FIRST = """
            CREATE TABLE troupe_member (
              node bigint PRIMARY KEY REFERENCES troupe_node ON DELETE CASCADE, name {text} NOT NULL,
              address {text} NOT NULL, certificate {bytes} NOT NULL, types {text} NOT NULL, leaving boolean NOT NULL);
            CREATE TABLE troupe_shard (
              type {text}, number integer, epoch bigint NOT NULL,
              owner bigint REFERENCES troupe_node ON DELETE SET NULL,
              settling bigint REFERENCES troupe_node ON DELETE SET NULL, PRIMARY KEY (type, number));
            CREATE TABLE troupe_name (
              name {text} PRIMARY KEY, node bigint NOT NULL REFERENCES troupe_node ON DELETE CASCADE,
              messages {text} NOT NULL, pid {bytes} NOT NULL)""";
    private static final String SECOND = """
            ALTER TABLE troupe_member ADD COLUMN revision bigint NOT NULL DEFAULT 1;
            ALTER TABLE troupe_member ADD COLUMN refused {text} NOT NULL DEFAULT ''""";

    static final List<String> STEPS = List.of(FIRST, SECOND);

    private final Database database;

    /** Uses tables that have been migrated. */
    public MemberTables(Database database) {
        this.database = database.reservedFor(Purpose.MEMBERSHIP);
    }

    /** Makes or migrates the tables. */
    public static void migrate(Database database) {
        if (!database.isShared()) {
            throw new IllegalArgumentException("A cluster needs a PostgreSQL store, since an SQLite file has one user");
        }
        StoreTables.migrate(database, "cluster", STEPS);
    }

    /** Writes a node's own row, unless the node has been declared dead or the row has a later revision. */
    public void publish(Member member, long revision) {
        database.session(session -> session.update(
                """
                INSERT INTO troupe_member (node, name, address, certificate, types, leaving, revision, refused)
                SELECT id, ?, ?, ?, ?, ?, ?, ? FROM troupe_node WHERE id = ?
                ON CONFLICT (node) DO UPDATE
                SET types = excluded.types, leaving = excluded.leaving, revision = excluded.revision, refused = excluded.refused
                WHERE troupe_member.revision < excluded.revision""",
                member.name(),
                Addresses.format(member.peer().address()),
                member.peer().certificateBytes(),
                String.join(",", member.offer().types()),
                member.offer().leaving(),
                revision,
                member.offer().refusedText(),
                member.id()));
    }

    /** Declares a node dead if its lease has lapsed, and returns whether it did. */
    public boolean expire(long node) {
        return database.session(session -> StoreTables.expire(session, node));
    }

    /** Declares this node's own incarnation dead, so that it joins again as a new one. */
    public void resign(long node) {
        database.session(session -> session.update("DELETE FROM troupe_node WHERE id = ?", node));
    }

    /** Takes those of the shards that have no owner. */
    public void claim(long node, String type, List<Integer> shards) {
        database.session(session -> session.update("""
                INSERT INTO troupe_shard (type, number, epoch, owner)
                SELECT ?, wanted.column1, 1, me.id FROM (VALUES %s) wanted, troupe_node me WHERE me.id = ?
                ON CONFLICT (type, number) DO UPDATE SET owner = excluded.owner, epoch = troupe_shard.epoch + 1
                WHERE troupe_shard.owner IS NULL""".formatted(rows(shards.stream())), type, node));
    }

    /**
     * Frees shards, each only if it is still in the given epoch.
     *
     * @param settling whether what their entities sent from this node is still on its way
     */
    public void release(long node, String type, Map<Integer, Long> epochs, boolean settling) {
        String rows = rows(epochs.entrySet().stream().map(shard -> shard.getKey() + ", " + shard.getValue()));
        database.session(session -> session.update("""
                UPDATE troupe_shard SET owner = NULL, settling = CASE WHEN ? THEN owner ELSE settling END
                WHERE type = ? AND owner = ? AND (number, epoch) IN (VALUES %s)""".formatted(rows), settling, type, node));
    }

    /** Says that what the shards' entities sent from a node has arrived. */
    public void settled(long node, String type, List<Integer> shards) {
        database.session(session -> session.update(
                "UPDATE troupe_shard SET settling = NULL WHERE type = ? AND settling = ? AND number IN (VALUES %s)"
                        .formatted(rows(shards.stream())),
                type,
                node));
    }

    /** The two databases have no array parameter in common. Only numbers are written into a statement. */
    private static String rows(Stream<?> numbers) {
        return numbers.map(row -> "(" + row + ")").collect(Collectors.joining(", "));
    }
}
