package dev.troupe.cluster;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Nodes.ANY_PORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.Pid;
import dev.troupe.cluster.testing.Logs;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Nodes.Node;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.cluster.testing.Worker.Job;
import dev.troupe.cluster.testing.Worker.Where;
import dev.troupe.fixtures.TcpProxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RegistryTest {
    @AutoClose
    private final Nodes nodes = new Nodes();

    private static Pid<Job> worker(Node node) {
        return node.system().spawn("worker-" + System.nanoTime(), new Worker.Desk()::worker);
    }

    private static String holder(Node viewer, String name) {
        return viewer.cluster().lookup(name, Job.class).orElseThrow().ask(Where::new);
    }

    @Test
    void aNameHasOneHolderUntilThatOneIsUnboundStopsOrLeaves() {
        Node a = nodes.join();
        Node b = nodes.join();
        String name = "it's; a \0 name/\u00e9";
        Pid<Job> first = worker(a);
        Pid<Job> second = worker(b);
        assertThat(b.cluster().lookup(name, Job.class)).isEmpty();
        assertThat(a.cluster().bind(name, Job.class, first)).isTrue();
        assertThat(a.cluster().bind(name, Job.class, first)).isTrue();
        assertThat(b.cluster().bind(name, Job.class, second)).isFalse();
        assertThat(b.cluster().unbind(name, second)).isFalse();
        assertThat(a.cluster().lookup(name, Job.class)).containsSame(first);
        assertThatThrownBy(() -> b.cluster().lookup(name, String.class)).hasMessageContaining("takes Job, not String");

        assertThat(a.cluster().unbind(name, first)).isTrue();
        assertThat(b.cluster().bind(name, Job.class, second)).isTrue();
        b.system().stop(second).join();
        assertThat(a.cluster().bind(name, Job.class, first)).isTrue();
        assertThat(holder(b, name)).isEqualTo("n0");
        a.system().close();
        assertThat(b.cluster().lookup(name, Job.class)).isEmpty();
    }

    @Test
    void ofManyWhoBindAtOnceOneWins() {
        Node[] both = {nodes.join(), nodes.join()};
        var attempts = IntStream.range(0, 16)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> both[i % 2].cluster().bind("leader", Job.class, worker(both[i % 2])),
                        Thread::startVirtualThread))
                .toList();
        assertThat(attempts.stream().filter(CompletableFuture::join)).hasSize(1);
    }

    @Test
    void aNodeThatWasDeclaredDeadNeitherOverwritesNorRemovesAnothersBinding() throws Exception {
        Node other = nodes.join();
        TcpProxy database = nodes.keep(TcpProxy.to(nodes.url()));
        Node stale =
                nodes.join(database.reroute(nodes.url()), ANY_PORT, builder -> builder.lease(Duration.ofSeconds(3)));
        Pid<Job> old = worker(stale);
        stale.cluster().bind("taken", Job.class, old);
        stale.cluster().bind("left alone", Job.class, worker(stale));
        long incarnation = stale.id();
        database.freeze();
        nodes.declareDead(stale);
        assertThat(other.cluster().bind("taken", Job.class, worker(other))).isTrue();

        try (var logs = new Logs()) {
            database.heal();
            logs.awaitLine("lost the name \"taken\"");
        }
        assertThat(stale.id()).isGreaterThan(incarnation);
        assertThat(stale.cluster().bind("taken", Job.class, old)).isFalse();
        assertThat(stale.cluster().unbind("taken", old)).isFalse();
        stale.system().stop(old).join();
        eventually().until(() -> other.cluster().lookup("left alone", Job.class).isPresent());
        assertThat(holder(other, "left alone")).isEqualTo("n1");
        stale.system().close();
        assertThat(holder(other, "taken")).isEqualTo("n0");
    }
}
