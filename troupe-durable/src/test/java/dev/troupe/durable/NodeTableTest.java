package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.NodeTable;
import dev.troupe.durable.store.NodeTable.UncleanExits;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The node table's count of unclean exits. */
class NodeTableTest {
    @ParameterizedTest
    @EnumSource
    void uncleanExitsAreCountedUntilANodeLeavesCleanly(TestStore.Kind kind, @TempDir Path directory) {
        try (var store = kind.create(directory);
                var database = StoreLocation.of(store.store()).opener().apply("test")) {
            Migrations.migrate(database);
            long node = join(database, join(database, 0));
            assertThat(exits(database).inARow()).as("a rejoin is no exit").isZero();

            for (int kills = 1; kills <= 2; kills++) {
                long lastCommit = NodeTable.receipt(database, node, 0).orElseThrow();
                store.sql("UPDATE troupe_node SET beat_at = 0, lease_ms = 0");
                node = join(database, 0);
                assertThat(exits(database)).isEqualTo(new UncleanExits(kills, lastCommit));
            }

            NodeTable.leave(database, node);
            assertThat(exits(database).inARow()).isZero();
        }
    }

    private static long join(Database database, long former) {
        return ((NodeTable.Joined) NodeTable.join(database, "test", true, 60_000, former, 0)).node();
    }

    private static UncleanExits exits(Database database) {
        return Reads.direct(database).read(NodeTable.UNCLEAN_EXITS, 0L).getFirst();
    }
}
