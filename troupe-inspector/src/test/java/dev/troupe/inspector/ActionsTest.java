package dev.troupe.inspector;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.microsoft.playwright.Locator;
import dev.troupe.Backoff;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projector;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TcpProxy;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.inspector.action.Actions;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.RunOptions;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** An operator mends a system on PostgreSQL. */
class ActionsTest extends WithPage {
    private final AtomicBoolean mended = new AtomicBoolean();
    private final TestPostgres database = TestPostgres.schema();
    private final TcpProxy link = TcpProxy.to(database.url());
    private final Durable durable =
            Durable.open(system, Store.postgres(link.reroute(database.url())), Duration.ofSeconds(4));
    private final EntityType<String> type = EntityType.of("tills", String.class, String.class, Long.class, Till::new)
            .retry(1, Backoff.none());
    private final DurableEntities<String> tills = durable.entities(type);

    record Approval(String by, List<Integer> amounts) {}

    static final class Declined extends RuntimeException {
        Declined() {
            super(MARKUP);
        }
    }

    final class Till implements DurableActor<String, String, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long sales, String event) {
            return sales + 1;
        }

        @Override
        public void receive(DurableContext<String, String, Long> ctx, String sale) throws InterruptedException {
            if (sale.equals("slow")) {
                testOver.await();
            } else if (sale.equals("bad") && !mended.get()) {
                throw new Declined();
            }
            ctx.emit(sale);
        }
    }

    @BeforeEach
    void switchOnActions() {
        inspector = another().actionToken(ACTION_TOKEN).start();
    }

    @AfterEach
    void closeStore() {
        try (database;
                link;
                system) {
            testOver.countDown();
        }
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(40)).until(condition);
    }

    @Test
    void stuckRunsArePagedRetriedSignalledCancelledAndDeleted() {
        var checkout = Workflows.register(durable, "checkout", String.class, String.class, (flow, order) -> {
            flow.run(Step.of("pay", _ -> {
                        if (!mended.get()) {
                            throw new Declined();
                        }
                    })
                    .pauseWhenExhausted());
            return flow.awaitSignal("approval", Approval.class, Duration.ofDays(1))
                    .orElseThrow()
                    .toString();
        });
        IntStream.range(0, 53)
                .forEach(n ->
                        checkout.start("o-" + n, "tea", RunOptions.defaults().tag("shop", "s" + n % 10)));
        eventually(() -> checkout.count().get(RunState.STUCK) == 53);

        open("overview");
        assertThat(tile("Stuck runs")).hasText("53");
        tile("Stuck runs").click();
        assertThat(card("Runs").locator(".pager")).containsText("50 of 53");
        assertThat(card("Run").locator(".error")).hasText("The step \"pay\" is paused: ActionsTest.Declined");
        page.getByText("Next page").click();
        assertThat(card("Runs").locator(".runs .name")).hasText(new String[] {"o-2", "o-1", "o-0"});
        screenshots("stuck");
        mended.set(true);
        act(card("Run"), "Retry", 1);
        eventually(() -> checkout.count().get(RunState.STUCK) == 52);
        act(card("Runs"), "Retry all", 52);
        eventually(() -> checkout.count().get(RunState.WAITING) == 53);

        search("o-52");
        card("In the store").getByText("o-52").click();
        button(card("Run"), "Signal approval").click();
        page.getByLabel("Value as JSON").fill("{\"by\": \"ada\", \"amounts\": [1, \"two\"]}");
        submitDialog();
        assertThat(page.locator("dialog .error")).hasText("The field value.amounts[1] must be of type Integer.");
        screenshots("signal");
        page.getByLabel("Value as JSON").fill("{\"by\": \"ada\", \"amounts\": [1, 2]}");
        submitDialog();
        button(page.locator("dialog"), "Close").click();
        Assertions.assertThat(checkout.get("o-52").result(Duration.ofMinutes(1)))
                .isEqualTo("Approval[by=ada, amounts=[1, 2]]");
        act(card("Run"), "Delete", 1);
        assertThat(card("Run")).containsText("no such run");

        page.getByLabel("Run id").fill(" o-51 ");
        page.keyboard().press("Enter");
        act(card("Run"), "Cancel", 1);
        page.getByLabel("Tag").fill("shop=s7");
        page.keyboard().press("Enter");
        act(card("Runs"), "Cancel all", 5);
        eventually(() -> checkout.count().get(RunState.CANCELLED) == 6);
    }

    @Test
    void aFailingUndoHasItsOwnRowAndCanBeSkipped() {
        Workflows.register(durable, "other", String.class, String.class, (_, order) -> order);
        var run = Workflows.register(durable, "refund", String.class, String.class, (flow, order) -> {
                    flow.run(Step.of("pay", _ -> {
                                throw new Declined();
                            })
                            .retry(3, Backoff.none())
                            .undo((_, _) -> {
                                throw new IOException(MARKUP);
                            }));
                    return order;
                })
                .start("r-1", "tea");

        open("workflows?workflow=other&run=r-1");
        Locator rows = card("Steps").locator(".row:not(.axis)");
        assertThat(rows.locator(".error")).hasText(new String[] {"ActionsTest.Declined", "IOException"});
        assertThat(rows.first()).containsText("3 attempts");
        screenshots("undo");
        act(card("Run"), "Skip undo of pay", 1);
        eventually(() -> run.status().state() == RunState.FAILED);
    }

    @Test
    void deadLettersArePagedDiscardedAndRedelivered() { // D5
        tills.tellAll(IntStream.range(0, 52)
                .mapToObj(n -> Map.entry("t-" + n % 4, "bad"))
                .toList());
        eventually(() -> tills.deadLetters(0, 100).size() == 52);

        open("stored-letters");
        Locator letters = card("Stored dead letters");
        assertThat(letters.locator(".pager")).containsText("50 of 52");
        screenshots("letters");
        act(letters, "Discard", 1);
        mended.set(true);
        assertThat(letters.locator(".pager")).containsText("50 of 51");
        act(letters, "Redeliver", 1);
        page.getByLabel("Entity id").fill("t-3");
        page.keyboard().press("Enter");
        int ofOne = (int) tills.deadLetters(0, 100).stream()
                .filter(letter -> letter.entity().equals("t-3"))
                .count();
        assertThat(letters.locator(".pager")).containsText(ofOne + " of " + ofOne);
        act(letters, "Discard all", ofOne);
        letters.locator(".chip").click();
        assertThat(letters.locator(".pager")).containsText("of " + (50 - ofOne));
        act(letters, "Redeliver all", 50 - ofOne);
        assertThat(letters).containsText("holds none");
        eventually(() -> tills.ids("", 10).stream()
                        .mapToInt(id -> tills.history(id, String.class, 0, 99).size())
                        .sum()
                == 51 - ofOne);

        showContents();
        String id = "t-2";
        int sales = tills.history(id, String.class, 0, 99).size();
        open("actors?actor=/user/tills/" + id);
        assertThat(card("In the store").locator("code")).hasText(Integer.toString(sales));
        assertThat(card("History").locator("tbody tr")).hasCount(sales);
        screenshots("entity");
    }

    @Test
    void projectionsSchedulesAndLimitsAreShownAndMended() {
        var resets = new AtomicInteger();
        durable.projectOnDisk("totals", type, String.class, new Projector<String>() {
            @Override
            public void handle(Projected<String> sale) {
                if (resets.get() == 1) {
                    throw new Declined();
                }
            }

            @Override
            public void reset() {
                resets.incrementAndGet();
            }
        });
        tills.get("t-1").tell("tea");
        var nightly = Workflows.register(durable, "report", String.class, String.class, (_, day) -> day)
                .schedule("nightly", Cron.of("0 3 29 2 *", ZoneOffset.UTC), Object::toString);
        Limiter limiter = Limiter.register(durable, Limit.named("payments").concurrent(1));
        IntStream.range(0, 3)
                .forEach(_ -> Thread.startVirtualThread(() -> limiter.call(() -> testOver.await(2, TimeUnit.MINUTES))));

        open("overview");
        assertThat(tile("Stalled projections")).hasText("1");
        go("Projections");
        assertThat(card("Projections").locator(".error")).containsText("failed: ActionsTest.Declined");
        screenshots("projections");
        act(card("Projections"), "Skip event", 1);
        assertThat(card("Projections").locator(".badge")).hasText("caught up");
        act(card("Projections"), "Rebuild", 1);
        eventually(() -> resets.get() == 2);

        go("Schedules");
        act(card("Schedules"), "Pause", 1);
        assertThat(card("Schedules").locator(".badge")).hasText("paused");
        screenshots("schedules");
        act(card("Schedules"), "Resume", 1);
        act(card("Schedules"), "Trigger", 1);
        eventually(() -> nightly.status().lastRun().isPresent());

        go("Limits");
        assertThat(card("Line").locator("tbody tr")).hasCount(2);
        screenshots("limits");
    }

    @Test
    void storedMailIsBacklogAndCanBeDiscardedAndAStoreThatIsDownIsNamedWhileOtherViewsWork() {
        tills.tellAll(
                IntStream.range(0, 2000).mapToObj(_ -> Map.entry("t-1", "slow")).toList());

        open("overview");
        assertThat(page.locator(".tile[aria-label='Backlog']")).containsText("2,000 stored");
        durable.client(EntityType.of("kiosks", String.class, String.class, Long.class, Till::new))
                .get("k-1")
                .tell("tea");
        assertThat(page.locator("#warnings")).containsText("No node hosts kiosks. The store holds at least 1 message");
        screenshots("overview");
        go("Stored mail");
        assertThat(card("Stored mail").locator(".pager")).containsText("50 of 2,000");
        assertThat(card("Fullest entities").locator("tbody tr")).hasText("/user/tills/t-1" + "2,000");
        screenshots("mail");
        act(card("Stored mail").locator("tbody tr").nth(1), "Discard", 1);
        assertThat(card("Stored mail").locator(".pager")).containsText("50 of 1,999");
        button(card("Stored mail"), "Discard all").click();
        assertThat(page.locator("dialog .primary")).hasText("Discard all (1,999)");
        submitDialog();
        assertThat(page.locator("dialog [role=status]")).hasText("1,998 changed, 1 had nothing to change.");
        button(page.locator("dialog"), "Close").click();
        testOver.countDown();
        assertThat(card("Stored mail")).containsText("No stored message waits");
        Assertions.assertThat(tills.history("t-1", String.class, 0, 99)).hasSize(1);

        link.refuse();
        link.cut();
        assertThat(page.locator("#warnings")).containsText("The store is out of reach");
        assertThat(card("Not available")).containsText("out of reach");
        for (int click = 0; click < 9; click++) {
            go("Stored mail");
            go("Crashes");
        }
        assertThat(card("Crashes")).containsText("Nothing has crashed");
        link.heal();
    }

    private String post(String action, String body, String... headers) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(inspector.uri().resolve("api/actions/" + action))
                .method(body.isEmpty() ? "GET" : "POST", HttpRequest.BodyPublishers.ofString(body))
                .headers(headers);
        try (var client =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
            HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return response.statusCode() + " " + response.body();
        }
    }

    @Test
    void aScriptNeedsTheActionTokenAPostItsOwnOriginAndTheRightCount() throws Exception {
        tills.get("t-1").tell("bad");
        eventually(() -> tills.deadLetters(0, 1).size() == 1);
        String name = "dead-letters/discard";
        String all = "{\"type\": \"tills\", \"all\": true";
        String confirmed = all + ", \"confirm\": 1}";
        String auth = "Authorization";
        String token = "Bearer " + ACTION_TOKEN;

        Assertions.assertThat(List.of(
                        post(name, "", auth, token),
                        post(name, confirmed, auth, "Bearer another-token-entirely"),
                        post(name, confirmed, auth, token, "Origin", "http://localhost:1"),
                        post(name, confirmed, auth, token, "Sec-Fetch-Site", "same-site"),
                        post(name, all + ", \"confirm\": 0}", auth, token),
                        post(name, all + ", \"entty\": \"t-2\", \"confirm\": 1}", auth, token),
                        post(name, all, auth, token),
                        post(name, all + "}", auth, token)))
                .map(answer -> answer.substring(0, 3))
                .containsExactly("405", "401", "403", "403", "409", "400", "400", "200");
        Inspector withActions = inspector;
        inspector = another().start();
        Assertions.assertThat(post(name, confirmed, auth, token))
                .startsWith("403")
                .contains("Actions are off");
        Assertions.assertThat(tills.deadLetters(0, 1)).hasSize(1);

        inspector = withActions;
        var log = (Logger) LoggerFactory.getLogger(Actions.class);
        var lines = new ListAppender<ILoggingEvent>();
        lines.start();
        log.addAppender(lines);
        Assertions.assertThat(post(name, confirmed, auth, token)).contains("\"changed\":1");
        log.detachAppender(lines);
        Assertions.assertThat(lines.list)
                .singleElement()
                .extracting(ILoggingEvent::getFormattedMessage)
                .asString()
                .contains(name, "127.0.0.1", "tills", "t-1", "done");
    }

    @Test
    void actionsWorkThroughAProxyUnderAnAllowedName() {
        tills.get("t-1").tell("bad");
        inspector = another()
                .token("the-token-for-reading")
                .actionToken(ACTION_TOKEN)
                .allowHost("shop.localhost")
                .start();
        try (var proxy = TcpProxy.to(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), inspector.uri().getPort()))) {
            proxied = "http://shop.localhost:" + proxy.address().getPort() + "/";
            page.navigate(proxied + "#token=the-token-for-reading");
            page.locator(".tile[aria-label='Stored dead letters']").click();
            act(card("Stored dead letters"), "Discard", 1);
            page.navigate("about:blank");
        }
    }
}
