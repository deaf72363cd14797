package dev.troupe.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.Props;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.cluster.testing.Worker.Job;
import dev.troupe.durable.Store;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every version must join the stores in {@code format-1} and {@code format-2}. They are dumps of what {@link #main} left,
 * with the rows of all but four shards taken out, and must never be written again: a new format gets a new directory.
 */
class FormatTest {
    /** Joins the empty store at a JDBC URL, takes a name and the shards of a type, and dies. */
    public static void main(String[] arguments) {
        var system = ActorSystem.create("old");
        var old = new Nodes.Node(system, Cluster.join(system, Store.postgres(arguments[0]), Nodes.ANY_PORT));
        var desk = new Worker.Desk();
        old.cluster().entities("room", Job.class, _ -> Props.of(desk::worker));
        old.cluster().bind("lobby", Job.class, system.spawn("lobby", desk::worker));
        Nodes.awaitBalance("room", old);
        Runtime.getRuntime().halt(0);
    }

    /** C2, C3. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aNodeOpensEachFormatAndTakesOverFromItsDeadOwner(int format) throws IOException, SQLException {
        try (var nodes = new Nodes();
                var dump = getClass().getResourceAsStream("/format-" + format + "/postgres.sql")) {
            nodes.execute(new String(dump.readAllBytes(), UTF_8));
            nodes.execute("UPDATE troupe_node SET beat_at = 0, lease_ms = 0"); // whatever this machine's date is
            ActorSystem system = nodes.system();
            var cluster = Cluster.join(system, Store.postgres(nodes.url()), Nodes.ANY_PORT);

            assertThat(cluster.nodes()).extracting(NodeInfo::name).containsExactly(system.name());
            assertThat(cluster.lookup("lobby", Job.class)).isEmpty();

            var desk = new Worker.Desk();
            cluster.entities("room", Job.class, _ -> Props.of(desk::worker));

            Nodes.awaitBalance("room", new Nodes.Node(system, cluster));
            assertThat(cluster.bind("lobby", Job.class, system.spawn(desk::worker)))
                    .isTrue();
        }
    }
}
