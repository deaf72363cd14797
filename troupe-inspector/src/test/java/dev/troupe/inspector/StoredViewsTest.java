package dev.troupe.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import dev.troupe.ActorSystem;
import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The views that appear when a store or a workflow is opened on the system, even after the inspector. */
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
        for (int width : new int[] {1100, 390}) {
            page.setViewportSize(width, 700);
            assertThat(card("Run").locator("h3")).isInViewport();
        }

        page.getByLabel("Run id").fill("x".repeat(300));
        page.keyboard().press("Enter");
        assertThat(card("Run")).containsText("There is no such run");
        system.close();
    }

    @Test
    void aReplayThatDiffersNamesItsStepsAndAMisspeltStateIsNoEmptyList(@TempDir Path directory) { // W5
        for (String step : List.of("pay", "charge")) {
            var durable = Durable.open(system, Store.sqlite(directory.resolve("shop.db")));
            var run = Workflows.register(durable, "checkout", String.class, String.class, (flow, order) -> {
                        flow.run(Step.of(step, _ -> {}));
                        flow.awaitSignal("approval", Approval.class, Duration.ofDays(2));
                        return order;
                    })
                    .start("o-1", "tea");
            if (step.equals("pay")) {
                await().until(() -> run.status().state() == RunState.WAITING);
                durable.close();
            }
        }

        open("workflows?state=stuck");
        assertThat(card("Run").locator(".error")).containsText("pay");
        assertThat(card("Run").locator(".error")).containsText("charge");
        open("workflows?state=stuk");
        assertThat(card("Not available")).containsText("The state must be one of");
        system.close();
    }

    @Test
    void aHandlerThatBlocksInJdbcShowsItsOwnLine() throws SQLException {
        try (var database = TestPostgres.schema();
                var link = TcpProxy.to(database.url());
                var connection = DriverManager.getConnection(link.reroute(database.url()))) {
            link.freeze();
            system.spawn("report", Clerk::new)
                    .tell(_ -> connection.createStatement().execute("SELECT 1"));

            open("actors?actor=/user/report");
            assertThat(card("Actor").locator(".stack")).containsText("org.postgresql");
            assertThat(card("Actor").locator("dl")).containsText(Pattern.compile("Mostly at.*StoredViewsTest.java"));
            link.heal();
        }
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
}
