package dev.troupe.cluster;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ScratchPostgres;
import dev.troupe.fixtures.TcpProxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A real standby takes over from a real primary. */
class PromotionTest {
    private static final Duration LEASE = Duration.ofSeconds(4);

    private static Cluster join(ActorSystem system, String url) {
        return Cluster.builder(system, Store.postgres(url), Nodes.ANY_PORT)
                .lease(LEASE)
                .closeOnExit(false)
                .join();
    }

    private static long count(String url, String rows) throws SQLException {
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement();
                var result = statement.executeQuery("SELECT count(*) FROM " + rows)) {
            result.next();
            return result.getLong(1);
        }
    }

    /** The standby has been up for long, and the healthy node's heartbeat is as old as the failover took. */
    @Test
    void c3AJoinJustAfterAPromotionExpelsNobody() throws Exception {
        try (var primary = ScratchPostgres.start();
                var standby = primary.synchronousStandby();
                var route = TcpProxy.to(primary.url());
                var healthySystem = ActorSystem.create("healthy");
                var joinerSystem = ActorSystem.create("joiner")) {
            Cluster healthy = join(healthySystem, route.reroute(primary.url()));
            long id = healthy.nodeId();
            route.refuse();
            primary.crash();
            standby.promote();
            eventually()
                    .until(() -> count(
                                    standby.url(),
                                    "troupe_node WHERE beat_at + lease_ms < extract(epoch FROM now()) * 1000")
                            == 1);

            var joining = CompletableFuture.supplyAsync(() -> join(joinerSystem, standby.url()));
            eventually().until(() -> count(standby.url(), "troupe_member WHERE name = 'joiner'") == 1);
            route.moveTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), standby.port()));
            route.heal();
            Cluster joiner = joining.join();

            eventually().until(() -> joiner.nodes().stream().allMatch(NodeInfo::reachable) && healthy.isReady());
            assertThat(joiner.nodes()).extracting(NodeInfo::id).containsExactly(id, joiner.nodeId());
        }
    }
}
