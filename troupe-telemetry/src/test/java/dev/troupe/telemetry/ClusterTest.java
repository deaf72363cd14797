package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterTest extends Observed {
    private final Scrape scrape = new Scrape();
    private final Recorded recorded = new Recorded(Sampler.alwaysOn());

    private Cluster join(ActorSystem node, TestPostgres database) {
        ActorMetrics.attach(node, scrape.registry);
        ActorTracing.attach(node, recorded.sdk);
        return Cluster.join(
                node, Store.postgres(database.url()), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @Test
    void storedGaugesAreRightWhenSummedOverNodes() {
        try (var database = TestPostgres.schema();
                var other = ActorSystem.create("other");
                Cluster here = join(system, database);
                Cluster there = join(other, database)) {
            var accounts = here.durable().entities(Account.TYPE);
            there.durable().entities(Account.TYPE);
            assertThat(scrape.lines("troupe_stored_dead_letters")).hasSize(2).allMatch(line -> line.endsWith(" 0.0"));

            IntStream.range(0, 5).forEach(n -> accounts.get("a-" + n).tell(new Account.Poison()));
            eventually(
                    () -> assertThat(scrape.sum("troupe_stored_dead_letters")).isEqualTo(5));

            there.close();
            eventually(() -> assertThat(scrape.sum("troupe_stored_dead_letters", "system=shop"))
                    .isEqualTo(5));
            assertThat(scrape.sum("troupe_stored_dead_letters", "system=other")).isZero();
        }
    }

    @Test
    void mailForATypeWithNoHostIsReportedOnceUntilItHasOne() {
        try (var database = TestPostgres.schema();
                var other = ActorSystem.create("other");
                Cluster here = join(system, database);
                Cluster there = join(other, database)) {
            var accounts = here.durable().client(Account.TYPE);
            IntStream.range(0, 5).forEach(n -> accounts.get("a-" + n).tell(new Account.Poison()));
            eventually(() -> {
                assertThat(scrape.lines("troupe_stored_unhosted")).hasSize(2);
                assertThat(scrape.sum("troupe_stored_unhosted")).isEqualTo(5);
            });

            there.durable().entities(Account.TYPE);
            eventually(() -> {
                assertThat(scrape.sum("troupe_stored_dead_letters")).isEqualTo(5);
                assertThat(scrape.sum("troupe_stored_unhosted")).isZero();
            });

            there.close();
            eventually(() -> assertThat(scrape.sum("troupe_stored_unhosted")).isEqualTo(5));
        }
    }

    /** G9, C1 */
    @Test
    void spansCrossNodesAndEachMoveOfAShardIsCountedOnce() {
        try (var database = TestPostgres.schema();
                var other = ActorSystem.create("other");
                Cluster here = join(system, database);
                Cluster there = join(other, database)) {
            there.durable().entities(Account.TYPE);
            there.entities("echoes", String.class, _ -> Props.of(() -> (_, _) -> {}));
            eventually(() -> assertThat(here.shards("accounts")).hasSize(256));
            Pid<String> echo = here.entities("echoes", String.class).get("e-1");
            var accounts = here.durable().client(Account.TYPE);
            recorded.inSpan("request", () -> {
                echo.tell("hello");
                accounts.get("ann").ask(Account.Deposit::new);
                accounts.get("ann").tell(new Account.Transfer("bob"));
            });

            recorded.assertLineage("request", "echoes String");
            recorded.assertLineage("request", "accounts Deposit");
            recorded.assertLineage("request", "accounts Transfer", "accounts Credit", "accounts Remind");
            TraceState state = TraceState.builder().put("ot", "th:8").build();
            eventually(
                    () -> { // waits are sampled, so one message may not do
                        Recorded.under(state, () -> echo.tell("again"));
                        assertThat(scrape.sum("troupe_mailbox_wait_seconds_count", "system=other", "type=echoes"))
                                .isPositive();
                        assertThat(recorded.named("echoes String"))
                                .anyMatch(span ->
                                        span.getSpanContext().getTraceState().equals(state));
                    });
            assertThat(scrape.lines("troupe_shard_moves_total")).isEmpty();

            here.durable().entities(Account.TYPE);
            there.close();
            eventually(() -> assertThat(scrape.sum("troupe_shard_moves_total", "type=accounts"))
                    .isEqualTo(256));
            assertThat(scrape.lines("troupe_shard_moves_total", "system=other")).isEmpty();
        }
    }
}
