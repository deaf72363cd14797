package dev.troupe.cluster.member;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.net.Identity;
import dev.troupe.cluster.net.Peer;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.NodeTable;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The member and shard tables. Every row hangs on a row of the node table, so deleting that one, which fences the node's
 * writes, also frees all that it held. Each statement may be repeated, or land late, without harm.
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

    private final Database database;

    /** Uses tables that have been migrated. */
    public MemberTables(Database database) {
        this.database = database;
    }

    /** Makes or migrates the tables. */
    public static void migrate(Database database) {
        if (!database.isShared()) {
            throw new IllegalArgumentException("A cluster needs a PostgreSQL store, since an SQLite file has one user");
        }
        Migrations.migrate(database, "cluster", List.of(FIRST));
    }

    /** Writes a node's own row, unless the node has been declared dead. */
    public void publish(
            long node, String name, String address, byte[] certificate, Set<String> types, boolean leaving) {
        database.session(
                session -> session.update("""
                INSERT INTO troupe_member SELECT id, ?, ?, ?, ?, ? FROM troupe_node WHERE id = ? FOR KEY SHARE
                ON CONFLICT (node) DO UPDATE SET types = excluded.types, leaving = excluded.leaving""", name, address, certificate, String.join(",", types), leaving, node));
    }

    /** Reads both tables. */
    public View read(long number, long self) {
        return database.session(session -> {
            var shards = new HashMap<String, Map<Integer, View.Claim>>();
            record Shard(String type, int number, View.Claim claim) {}
            for (Shard shard : session.select(
                    "SELECT type, number, owner, epoch, settling FROM troupe_shard",
                    row -> new Shard(
                            row.text(),
                            (int) row.number(),
                            new View.Claim(row.number(), row.number(), row.number())))) {
                shards.computeIfAbsent(shard.type(), _ -> new HashMap<>()).put(shard.number(), shard.claim());
            }
            var members = new HashMap<Long, Member>();
            session.select(
                            "SELECT node, address, certificate, name, types, leaving::int FROM troupe_member",
                            MemberTables::member)
                    .forEach(member -> members.put(member.id(), member));
            return new View(number, self, members, shards, NodeTable.lastCommit(session));
        });
    }

    private static Member member(Row row) throws SQLException {
        long node = row.number();
        try {
            return new Member(
                    new Peer(node, Addresses.parse(row.text()), Identity.parse(row.bytes())),
                    row.text(),
                    Arrays.stream(row.text().split(",", -1))
                            .filter(type -> !type.isEmpty())
                            .collect(toUnmodifiableSet()),
                    row.number() != 0);
        } catch (CertificateException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new StoreException("The row of node " + node + " in troupe_member is malformed: " + e, e);
        }
    }

    /** Returns whether some node has not renewed its lease in time. */
    public boolean hasLapsedNode() {
        return !database.session(session ->
                        session.select("SELECT id FROM troupe_node WHERE beat_at + lease_ms < {now}", Row::number))
                .isEmpty();
    }

    /** Declares those nodes dead, and returns them. */
    public List<Long> expire() {
        return database.session(NodeTable::expire);
    }

    /** Takes those of the shards that have no owner. */
    public void claim(long node, String type, List<Integer> shards) {
        database.session(session -> session.update("""
                INSERT INTO troupe_shard (type, number, epoch, owner) SELECT ?, number, 1, ? FROM unnest(?) number
                ON CONFLICT (type, number) DO UPDATE SET owner = excluded.owner, epoch = troupe_shard.epoch + 1
                WHERE troupe_shard.owner IS NULL""", type, node, numbers(shards)));
    }

    /** Frees shards, each only if it is still in the given epoch. */
    public void release(long node, String type, List<Integer> shards, long[] epochs, boolean settling) {
        database.session(session -> session.update("""
                UPDATE troupe_shard s SET owner = NULL, settling = CASE WHEN ? THEN s.owner ELSE s.settling END
                FROM unnest(?, ?) r(number, epoch)
                WHERE s.type = ? AND s.number = r.number AND s.epoch = r.epoch AND s.owner = ?""", settling, numbers(shards), epochs, type, node));
    }

    /** Says that what the shards' entities sent from a node has arrived. */
    public void settled(long node, String type, List<Integer> shards) {
        database.session(session -> session.update(
                "UPDATE troupe_shard SET settling = NULL WHERE type = ? AND number = ANY (?) AND settling = ?",
                type,
                numbers(shards),
                node));
    }

    private static int[] numbers(List<Integer> shards) {
        return shards.stream().mapToInt(Integer::intValue).toArray();
    }
}
