package dev.troupe.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.cluster.net.Peer;
import dev.troupe.durable.Store;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Sqlite;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.NodeTable;
import dev.troupe.fixtures.TestPostgres;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The cluster's SQL on both databases, and that a view is read again exactly where something has changed. */
class ViewReaderTest {
    @Test
    void onPostgres() {
        try (var schema = TestPostgres.schema();
                Database database =
                        StoreLocation.of(Store.postgres(schema.url())).opener().apply("test")) {
            noticesEveryChange(database);
        }
    }

    @Test
    void onSqlite() {
        try (Database database = Sqlite.sharedInMemory(() -> 0)) {
            noticesEveryChange(database);
        }
    }

    private static long join(Database database) {
        return ((NodeTable.Joined) NodeTable.join(database, "test", false, 60_000, 0, 0)).node();
    }

    private static Member member(long node, Map<String, BitSet> refused) {
        var peer = new Peer(node, InetSocketAddress.createUnresolved("host", 1), ByteBuffer.wrap(new byte[] {1}));
        return new Member(peer, "name", new Offer(Set.of("a", "b"), refused, false));
    }

    private static void noticesEveryChange(Database database) {
        Migrations.migrate(database);
        MemberTables.migrate(database);
        var tables = new MemberTables(database);
        var reader = new ViewReader(database);
        long first = join(database);
        long second = join(database);
        tables.publish(member(first, Map.of()), 1);
        tables.claim(first, "a", List.of(0, 255));
        tables.claim(first, "b", List.of(7));
        View start = reader.read(1, second);

        View idle = reader.read(2, second);
        assertThat(idle.shards()).isSameAs(start.shards());
        assertThat(idle.members()).isSameAs(start.members());

        tables.release(first, "a", Map.of(0, 1L, 255, 9L), true);
        View released = reader.read(3, second);
        assertThat(released.claim("a", 0)).isEqualTo(new View.Claim(View.NOBODY, 1, first));
        assertThat(released.claim("a", 255))
                .as("released in another epoch")
                .isEqualTo(new View.Claim(first, 1, View.NOBODY));
        assertThat(released.shards().get("b")).isSameAs(start.shards().get("b"));

        tables.claim(second, "a", List.of(0, 255));
        assertThat(reader.read(4, second).shards().get("a"))
                .containsEntry(0, new View.Claim(second, 2, first))
                .containsEntry(255, new View.Claim(first, 1, View.NOBODY));

        tables.settled(first, "a", List.of(0));
        assertThat(reader.read(5, second).claim("a", 0).settling()).isEqualTo(View.NOBODY);

        Member refusing = member(first, Map.of("b", BitSet.valueOf(new long[] {0, 0, 0, Long.MIN_VALUE})));
        tables.publish(refusing, 3);
        tables.publish(member(first, Map.of()), 2); // it lands late
        assertThat(reader.read(6, second).members()).containsEntry(first, refusing);

        assertThat(tables.expire(first)).isFalse();
        tables.resign(first);
        View afterDeath = reader.read(7, second);
        assertThat(afterDeath.members()).isEmpty();
        assertThat(afterDeath.claim("b", 7).owner()).isEqualTo(View.NOBODY);
    }
}
