package dev.troupe.cluster.member;

import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.net.Peer;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.StoreTables;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Reads views. While nothing changes, that takes a row for each node and one for all shards together. Only the parts whose {@link Totals} or revisions differ are read again. One thread uses it at a time.
 */
public final class ViewReader {
    private static final String TOTALS = "sum(epoch), count(owner), count(settling), sum(owner) FROM troupe_shard";
    private static final String NODES = """
            SELECT n.id, m.revision, n.beat_at, n.lease_ms, n.beat_at + n.lease_ms - {now}
            FROM troupe_node n LEFT JOIN troupe_member m ON m.node = n.id""";

    /**
     * What changes whenever some shard rows do. A claim raises the sum of the epochs. Without a claim, a release or a
     * node's death lowers the count of owners, and without those, the count of settling shards can only fall. The sum of the
     * owners is for a database that has lost commits.
     */
    private record Totals(long epochs, long owned, long settling, long owners) {
        static final Totals NONE = new Totals(0, 0, 0, 0);

        Totals plus(Totals other) {
            return new Totals(
                    epochs + other.epochs, owned + other.owned, settling + other.settling, owners + other.owners);
        }

        static Totals read(Row row) throws SQLException {
            return new Totals(row.number(), row.number(), row.number(), row.number());
        }
    }

    /** A node with no member row has the revision 0. */
    private record NodeRow(long id, long revision, View.Heartbeat heartbeat) {
        static NodeRow read(Row row) throws SQLException {
            return new NodeRow(
                    row.number(), row.number(), new View.Heartbeat(row.number(), row.number(), row.number()));
        }
    }

    private final Database database;

    // What the last view was made from. The totals were read before the rows, so they are never newer.
    private View last = View.EMPTY;
    private Map<Long, Long> lastRevisions = Map.of();
    private Map<String, Totals> lastTotals = Map.of();
    private boolean moving; // the last read found a change, so the next probably will

    /** Creates a reader that has read nothing. */
    public ViewReader(Database database) {
        this.database = database.reservedFor(Purpose.MEMBERSHIP);
    }

    /** Reads a view. Members are read after shards, so each owner is either among them or dead. */
    public View read(long number, long self) {
        return database.session(session -> {
            boolean same = !moving
                    && session.select("SELECT " + TOTALS, Totals::read)
                            .getFirst()
                            .equals(lastTotals.values().stream().reduce(Totals.NONE, Totals::plus));
            Map<String, Totals> totals = same ? lastTotals : totalsByType(session);
            boolean changed = self != last.self() || !totals.equals(lastTotals);
            var shards = changed ? shards(session, totals, self) : last.shards();
            var revisions = new HashMap<Long, Long>();
            var heartbeats = new HashMap<Long, View.Heartbeat>();
            for (NodeRow node : session.select(NODES, NodeRow::read)) {
                revisions.put(node.id(), node.revision());
                heartbeats.put(node.id(), node.heartbeat());
            }
            var members = self != last.self() || !revisions.equals(lastRevisions) ? members(session) : last.members();
            long lastCommit = changed && gains(shards, self) ? StoreTables.lastCommit(session) : last.lastCommit();
            last = new View(number, self, members, shards, heartbeats, lastCommit);
            lastRevisions = revisions;
            lastTotals = totals;
            moving = changed;
            return last;
        });
    }

    private static Map<String, Totals> totalsByType(Session session) throws SQLException {
        var totals = new TreeMap<String, Totals>();
        session.select("SELECT type, " + TOTALS + " GROUP BY type", row -> Map.entry(row.text(), Totals.read(row)))
                .forEach(type -> totals.put(type.getKey(), type.getValue()));
        return totals;
    }

    private Map<String, Map<Integer, View.Claim>> shards(Session session, Map<String, Totals> totals, long self)
            throws SQLException {
        var shards = new HashMap<String, Map<Integer, View.Claim>>();
        for (var type : totals.entrySet()) {
            Map<Integer, View.Claim> known = last.shards().get(type.getKey());
            boolean current = self == last.self() && type.getValue().equals(lastTotals.get(type.getKey()));
            shards.put(type.getKey(), current && known != null ? known : claims(session, type.getKey()));
        }
        return shards;
    }

    private static Map<Integer, View.Claim> claims(Session session, String type) throws SQLException {
        Map<Integer, View.Claim> claims = HashMap.newHashMap(Address.SHARDS);
        session.select(
                        "SELECT number, owner, epoch, settling FROM troupe_shard WHERE type = ?",
                        row -> Map.entry((int) row.number(), new View.Claim(row.number(), row.number(), row.number())),
                        type)
                .forEach(shard -> claims.put(shard.getKey(), shard.getValue()));
        return claims;
    }

    /** Returns whether this node has a claim that the last view did not show. */
    @SuppressWarnings("ReferenceEquality") // see View
    private boolean gains(Map<String, Map<Integer, View.Claim>> shards, long self) {
        return shards.entrySet().stream()
                .filter(type ->
                        self != last.self() || type.getValue() != last.shards().get(type.getKey()))
                .anyMatch(type -> type.getValue().entrySet().stream().anyMatch(shard -> {
                    View.Claim before = last.claim(type.getKey(), shard.getKey());
                    return shard.getValue().owner() == self
                            && (before.owner() != self
                                    || before.epoch() != shard.getValue().epoch());
                }));
    }

    private Map<Long, Member> members(Session session) throws SQLException {
        var members = new TreeMap<Long, Member>();
        session.select(
                        "SELECT node, address, certificate, name, types, refused, CAST(leaving AS integer) FROM troupe_member",
                        ViewReader::member)
                .forEach(member -> members.put(member.id(), member));
        return members.equals(last.members()) ? last.members() : members;
    }

    private static Member member(Row row) throws SQLException {
        long node = row.number();
        try {
            return new Member(
                    new Peer(
                            node,
                            Addresses.parse(row.text()),
                            ByteBuffer.wrap(Objects.requireNonNullElse(row.bytesOrNull(), new byte[0]))),
                    row.text(),
                    Offer.parse(row.text(), row.text(), row.number() != 0));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new StoreException("The row of node " + node + " in troupe_member is malformed: " + e, e);
        }
    }
}
