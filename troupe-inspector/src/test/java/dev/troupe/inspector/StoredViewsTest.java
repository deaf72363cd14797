package dev.troupe.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import dev.troupe.ActorSystem;
import dev.troupe.Backoff;
import dev.troupe.Props;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The views that appear when a store, a cluster or a workflow is opened on the system, even after the inspector. */
class StoredViewsTest extends WithPage {
    record Order(String card, boolean declined) {}

    record Approval() {}

    static final class Refuser implements DurableActor<Order, Approval, Approval> {
        @Override
        public Approval initial() {
            return new Approval();
        }

        @Override
        public Approval apply(Approval state, Approval event) {
            return event;
        }

        @Override
        public void receive(DurableContext<Order, Approval, Approval> ctx, Order order) {
            throw new IllegalStateException(MARKUP);
        }
    }

    @Test
    void aRunIsATimelineOfItsStepsRetriesAndUndos(@TempDir Path directory) { // W1, W4
        var durable = Durable.open(system, Store.sqlite(directory.resolve("shop.db")));
        var checkout = Workflows.register(durable, "checkout", Order.class, Order.class, (flow, order) -> {
            flow.run(Step.of("stock", Order.class, _ -> order).undo((_, _) -> {}));
            flow.run(Step.of("pay", _ -> {
                        if (order.declined()) {
                            throw new IOException(MARKUP);
                        }
                    })
                    .retry(3, Backoff.none()));
            flow.awaitSignal("approval", Approval.class, Duration.ofDays(2));
            return order;
        });
        checkout.start(MARKUP, new Order("4111-1111", true));
        checkout.start("order-2", new Order("4111-1111", false));
        Locator steps = card("Steps").locator(".row:not(.axis)");

        open("overview");
        go("Workflows");
        assertThat(page.locator("nav").getByText("Cluster")).hasCount(0);
        assertThat(steps.locator(".badge")).hasText(new String[] {"completed", "completed", "waiting"});
        assertThat(steps.last()).containsText("times out in 2 d");

        card("Runs").locator(".chip").getByText("failed").click();
        assertThat(card("Run").locator("h3")).hasText(MARKUP);
        assertThat(steps.locator(".badge")).hasText(new String[] {"undone", "failed"});
        assertThat(steps.first().locator("i.warn")).hasCount(1);
        assertThat(steps.last().locator("i.bad")).hasCount(3);
        assertThat(steps.last().locator(".error")).hasText("IOException");
        assertThat(card("Run").locator(".error")).hasText("the step \"pay\" failed: IOException");
        assertThat(page.locator("main")).not().containsText("4111-1111");

        showContents();
        open("workflows?state=FAILED");
        assertThat(steps.last()).containsText(MARKUP);
        assertThat(page.locator("main")).not().containsText("4111-1111");

        checkout.get("order-2").signal("approval", new Approval());
        page.getByLabel("Run id").fill("order-2");
        page.keyboard().press("Enter");
        assertThat(card("Run").locator(".badge")).hasText("completed");

        page.getByLabel("Run id").fill("x".repeat(300));
        page.keyboard().press("Enter");
        assertThat(card("Run")).containsText("There is no such run");
        system.close();
    }

    @Test
    void storedDeadLettersOutliveTheirProcess(@TempDir Path directory) { // D5
        var type = EntityType.of("tills", Order.class, Approval.class, Approval.class, Refuser::new)
                .retry(1, Backoff.none());
        Path file = directory.resolve("shop.db");
        try (var earlier = ActorSystem.create("earlier")) {
            var tills = Durable.open(earlier, Store.sqlite(file)).entities(type);
            tills.get("t/1").tell(new Order("4111-1111", true));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !tills.deadLetters(0, 1).isEmpty());
        }
        Durable.open(system, Store.sqlite(file)).entities(type);

        open("dead-letters");
        page.getByText("The store holds 1.").click();

        Locator letter = card("Stored dead letters").locator("tbody tr");
        assertThat(letter).containsText("/user/tills/t%2F1" + "StoredViewsTest.Order");
        assertThat(letter).containsText("IllegalStateException");
        assertThat(letter).not().containsText(Pattern.compile("4111-1111|onerror"));

        showContents();
        open("stored-letters");
        assertThat(letter).containsText(MARKUP);
        system.close();
    }

    @Test
    void shardsMoveToTheNodeThatStays() { // C3
        try (var database = TestPostgres.schema();
                system;
                var other = ActorSystem.create("other")) {
            Cluster here = join(system, database);
            Cluster there = join(other, database);

            open("cluster");
            Locator nodes = card("Nodes").locator("tbody tr");
            assertThat(nodes.locator(".badge")).hasText(new String[] {"up", "up"});
            assertThat(nodes.first()).containsText(here.nodeId() + "this node" + "shop");
            assertThat(card("carts").locator(".shards i")).hasCount(256);
            assertThat(card("carts").locator(".owners")).containsText("node " + there.nodeId());

            there.close();
            assertThat(nodes).hasCount(1);
            assertThat(card("carts").locator(".owners")).hasText(Pattern.compile("^node " + here.nodeId() + "256$"));
        }
    }

    private static Cluster join(ActorSystem system, TestPostgres database) {
        var listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Cluster cluster = Cluster.builder(system, Store.postgres(database.url()), listen)
                .lease(Duration.ofMinutes(1))
                .join();
        cluster.entities("carts", Approval.class, _ -> Props.of(() -> (_, _) -> {}));
        return cluster;
    }
}
