package dev.troupe.shop;

import static dev.troupe.shop.RunningShop.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.cluster.Cluster;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.DurableEntities;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.inspector.Inspector;
import dev.troupe.spring.SpringActors;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The whole application, over HTTP. */
@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
class ShopTest {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    static class SpansInMemory {
        @Bean
        InMemorySpanExporter spans() {
            return InMemorySpanExporter.create();
        }
    }

    /** Holds a request until the web server is waiting for it, and only then lets it ask an actor. */
    static class LateRequest {
        final CountDownLatch arrived = new CountDownLatch(1);
        final CountDownLatch go = new CountDownLatch(1);

        @Bean
        RouterFunction<ServerResponse> late(DurableEntities<Cart.Command> carts) {
            return RouterFunctions.route()
                    .GET("/late", _ -> {
                        arrived.countDown();
                        go.await();
                        return ServerResponse.ok()
                                .body(carts.get("ann").<Long>ask(total -> new Cart.Add("tea", total)));
                    })
                    .build();
        }
    }

    /** Writes a row for each message, in a transaction that a crash rolls back. */
    static class Ledger implements Actor<String> {
        private final JdbcClient jdbc;

        Ledger(JdbcClient jdbc) {
            this.jdbc = jdbc;
        }

        @Override
        @Transactional
        public void receive(Context<String> ctx, String entry) {
            jdbc.sql("INSERT INTO ledger VALUES (?)").param(entry).update();
            if (entry.equals("bad")) {
                throw new IllegalStateException("a planned crash");
            }
        }
    }

    @Test
    void onSqliteARequestIsTracedLoggedCountedAndKept(@TempDir Path directory, CapturedOutput output) throws Exception {
        Path file = directory.resolve("shop.db");
        try (var shop = RunningShop.onSqlite(
                file,
                List.of(SpansInMemory.class, LateRequest.class),
                "logging.level.dev.troupe.shop=info",
                "logging.pattern.level=%X{actor}",
                "management.endpoint.health.group.liveness.include=livenessState,troupeLiveness",
                "troupe.inspector.enabled=yes",
                "troupe.inspector.port=0")) {
            var traced = shop.request("/carts/ann/tea")
                    .header("traceparent", "00-" + TRACE + "-b7ad6b7169203331-01")
                    .POST(HttpRequest.BodyPublishers.noBody());
            assertThat(RunningShop.send(traced).body()).isEqualTo("350");
            assertThat(shop.post("/carts/ann/scone")).isEqualTo("625");

            assertThat(output.getOut().lines())
                    .anySatisfy(line -> assertThat(line).contains("/user/carts/ann", TRACE, "350 cents"));
            assertThat(shop.get("/actuator/health"))
                    .contains("\"troupe\":{", "\"store\":\"ready\"")
                    .doesNotContain("DOWN");
            eventually(() -> assertThat(shop.get("/actuator/prometheus"))
                    .contains(
                            "troupe_messages_handled_total{system=\"shop\",type=\"carts\"} 2.0",
                            "troupe_commit_duration_seconds_count"));
            eventually(() -> assertTurnContinuesTheRequest(shop));
            var page = HttpRequest.newBuilder(
                    shop.context().getBean(Inspector.class).uri());
            assertThat(RunningShop.send(page).statusCode()).isEqualTo(200);

            assertABrokenRuntimeFailsTheLivenessProbe(shop);

            assertThat(answerToARequestThatOutlastsTheStartOfShutdown(shop)).isEqualTo("975");
        }
        try (var again = RunningShop.onSqlite(file, List.of(), "spring.main.lazy-initialization=true")) {
            assertThat(again.get("/carts/ann")).isEqualTo("975");
        }
    }

    private static void assertTurnContinuesTheRequest(RunningShop shop) {
        shop.context().getBean(SdkTracerProvider.class).forceFlush();
        List<SpanData> spans = shop.context().getBean(InMemorySpanExporter.class).getFinishedSpanItems().stream()
                .filter(span -> span.getTraceId().equals(TRACE))
                .sorted(Comparator.comparing(SpanData::getName))
                .toList();
        assertThat(spans).extracting(SpanData::getName).containsExactly("carts Add", "http post /carts/{id}/{item}");
        assertThat(spans.getFirst().getParentSpanId()).isEqualTo(spans.getLast().getSpanId());
    }

    /** G11 */
    private static void assertABrokenRuntimeFailsTheLivenessProbe(RunningShop shop) {
        var probe = shop.request("/actuator/health/liveness");
        var liveness = SystemRuntime.of(shop.context().getBean(ActorSystem.class))
                .mailContext()
                .scheduler()
                .liveness();
        liveness.broken("writer", "The writer cannot go on");
        assertThat(RunningShop.send(probe).statusCode()).isEqualTo(503);
        assertThat(shop.get("/actuator/health/troupeLiveness")).contains("The writer cannot go on");
        liveness.recovered("writer");
        assertThat(RunningShop.send(probe).statusCode()).isEqualTo(200);
    }

    /** G10 */
    private static String answerToARequestThatOutlastsTheStartOfShutdown(RunningShop shop) throws Exception {
        var late = shop.context().getBean(LateRequest.class);
        var system = shop.context().getBean(ActorSystem.class);
        var server = shop.context().getBean("webServerGracefulShutdown", SmartLifecycle.class);
        var answer = CompletableFuture.supplyAsync(() -> shop.get("/late"), Thread::startVirtualThread);
        late.arrived.await();
        Thread closing = Thread.ofPlatform().start(shop::close);
        eventually(() -> assertThat(server.isRunning()).isFalse());
        late.go.countDown();
        closing.join();
        assertThat(system.isClosed()).isTrue();
        return answer.get();
    }

    @Test
    void onPostgresItUsesTheApplicationsDatabaseAndReportsAnOutage() {
        try (var database = TestPostgres.schema();
                var proxy = TcpProxy.to(database.url());
                var shop = RunningShop.onPostgres(
                        proxy.reroute(database.url()),
                        List.of(),
                        "troupe.store.lease=1s",
                        "spring.datasource.hikari.connection-timeout=3000",
                        "spring.datasource.hikari.validation-timeout=1000",
                        "logging.level.com.zaxxer=error")) {
            assertThat(shop.post("/carts/ann/tea")).isEqualTo("350");
            JdbcClient jdbc = shop.context().getBean(JdbcClient.class);
            assertThat(jdbc.sql("SELECT count(*) FROM troupe_node")
                            .query(int.class)
                            .single())
                    .isEqualTo(1);

            jdbc.sql("CREATE TABLE ledger (entry text)").update();
            var system = shop.context().getBean(ActorSystem.class);
            Pid<String> ledger =
                    system.spawn(shop.context().getBean(SpringActors.class).factory(Ledger.class));
            List.of("first", "bad", "last").forEach(ledger::tell);
            system.poison(ledger).join();
            assertThat(jdbc.sql("SELECT entry FROM ledger").query(String.class).list())
                    .containsExactlyInAnyOrder("first", "last");
            assertThat(shop.get("/actuator/prometheus"))
                    .contains(
                            "troupe_actor_restarts_total{system=\"shop\",type=\"" + Ledger.class.getName() + "\"} 1.0");

            proxy.refuse();
            proxy.cut();
            eventually(() -> assertThat(shop.get("/actuator/health/troupe")).contains("DOWN", "unavailable"));
            assertThat(shop.get("/actuator/health/troupeLiveness")).contains("UP");
            proxy.heal();
            eventually(() -> assertThat(shop.get("/actuator/health/troupe")).contains("UP"));
            assertThat(shop.post("/carts/ann/tea")).isEqualTo("700");
        }
    }

    /** C3 */
    @Test
    void twoNodesShareTheCartsAndOneTakesOverWhenTheOtherShutsDown() {
        String[] node = {"troupe.cluster.enabled=true", "troupe.cluster.address=127.0.0.1"};
        try (var database = TestPostgres.schema();
                var staying = RunningShop.onPostgres(database.url(), List.of(), node)) {
            try (var leaving = RunningShop.onPostgres(database.url(), List.of(), node)) {
                var cluster = leaving.context().getBean(Cluster.class);
                eventually(() -> assertThat(cluster.shards("carts")).containsValue(cluster.nodeId()));
                IntStream.range(0, 20)
                        .forEach(id -> assertThat(leaving.post("/carts/" + id + "/tea"))
                                .isEqualTo("350"));
                IntStream.range(0, 20)
                        .forEach(id -> assertThat(staying.post("/carts/" + id + "/tea"))
                                .isEqualTo("700"));
                eventually(() -> assertThat(staying.get("/actuator/health/troupe"))
                        .contains("UP", "\"nodes\":2", "\"unreachableNodes\":0"));
            }
            IntStream.range(0, 20)
                    .forEach(id -> assertThat(staying.get("/carts/" + id)).isEqualTo("700"));
            eventually(() -> assertThat(staying.get("/actuator/prometheus"))
                    .contains("troupe_shard_moves_total{system=\"shop\",type=\"carts\"}"));
        }
    }
}
