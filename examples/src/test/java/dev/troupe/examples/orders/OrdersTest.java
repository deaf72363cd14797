package dev.troupe.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.Demos;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.ShopApi.View;
import dev.troupe.examples.orders.Supply.Level;
import dev.troupe.examples.orders.demo.PaymentService;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Schedule;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shop from end to end, over HTTP on loopback, with the local stand-in for a payment service. */
class OrdersTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @TempDir
    Path directory;

    private final PaymentService service = new PaymentService();
    private final JsonClient payments = new JsonClient(service.url());
    private final ActorSystem system = ActorSystem.create("test");
    private final CountDownLatch shipped = new CountDownLatch(1);
    private volatile boolean holdAfterShipping;
    private Shop shop;
    private LocalServer server;
    private JsonClient api;

    @AfterEach
    void close() {
        if (api != null) {
            api.close();
            server.close();
        }
        system.close();
        payments.close();
        service.close();
    }

    /** W2, D4. */
    @Test
    void aKeyPlacesOneOrderHoweverOftenItIsSent() throws Exception {
        open(LONG);
        var cart = new Cart("Zoë 名/1", "tea", 2, "TEN", "ok");

        List<String> ids = inParallel(8, _ -> place("k", cart));

        String id = ids.getFirst();
        assertThat(ids).containsOnly(id);
        assertThat(ended(id)).isEqualTo(new View(id, Status.CONFIRMED, 900, null));
        assertThat(api.post("/orders", cart, "Idempotency-Key", "k")
                        .body()
                        .path("id")
                        .asString())
                .isEqualTo(id);
        assertThat(api.post("/orders", new Cart(cart.customer(), "tea", 3, null, "ok"), "Idempotency-Key", "k")
                        .status())
                .isEqualTo(422);
        assertThat(left("/stock/tea")).isEqualTo(8);
        assertThat(left("/coupons/TEN")).isEqualTo(2);
        assertThat(service.ledger()).isEqualTo(Map.of(id, 900L));
        assertThat(place("k", cart("ok"))).as("another customer's key").isNotEqualTo(id);
        assertSound();
    }

    /** W6. */
    @Test
    void theNightlyReportAddsUpTheDaysCheckouts() throws Exception {
        open(LONG);
        for (String card : List.of("ok", "flaky", "declined")) {
            ended(place(card, cart(card)));
        }
        Awaitility.await()
                .until(() -> shop.checkouts().count().entrySet().stream()
                        .allMatch(state -> state.getKey().isEnded() || state.getValue() == 0));

        var report = api.post("/reports", Map.of()).as(NightlyReport.Totals.class);

        assertThat(report).isEqualTo(new NightlyReport.Totals(report.until(), 2, 1, 800));
        assertThat(api.get("/reports").as(NightlyReport.Totals[].class)).contains(report);
        assertThat(Schedule.registered(system).getFirst().status().cron()).isEqualTo(NightlyReport.TIMES);
    }

    /** W1, W2. */
    @Test
    void everyFaultOfThePaymentServiceEndsInOneChargeOrNone() throws Exception {
        open(LONG);
        api.post("/coupons/TEN", new Level(2, 100), "Idempotency-Key", "more");
        List<String> cards = List.of("flaky", "lossy", "declined", "down", "silent");
        List<String> ids = inParallel(5, n -> place(cards.get(n), cart(cards.get(n))));

        assertThat(ended(ids.get(0)).status()).isEqualTo(Status.CONFIRMED);
        assertThat(ended(ids.get(1)).status()).isEqualTo(Status.CONFIRMED);
        assertThat(ended(ids.get(2)).reason()).contains("The card was declined");
        assertThat(ended(ids.get(3)).reason()).contains("503");
        assertThat(ended(ids.get(4)).status()).isEqualTo(Status.CANCELLED);

        assertThat(service.ledger()).isEqualTo(Map.of(ids.get(0), 400L, ids.get(1), 400L, ids.get(4), 0L));
        assertThat(left("/stock/tea")).isEqualTo(8);
        assertThat(left("/coupons/TEN")).isEqualTo(3);
        assertSound();
    }

    /** W1. */
    @Test
    void aRushSellsNoMoreThanThereIsAndAFailedForkGivesBackItsSibling() throws Exception {
        open(LONG);
        for (String id : inParallel(30, n -> place("k" + n, new Cart("c", "tea", 1, null, "ok")))) {
            ended(id);
        }

        assertThat(ended(place("late", cart("ok"))).reason()).contains("Not enough is left of the stock tea");

        assertThat(assertSound().count(Status.CONFIRMED)).isEqualTo(10);
        assertThat(left("/stock/tea")).isZero();
        assertThat(left("/coupons/TEN")).isEqualTo(3);
    }

    /** W4. */
    @Test
    void aPaymentThatIsApprovedInTimeGoesThrough() throws Exception {
        open(LONG);
        String id = shop.place("k", cart("approval")).id();
        until(() -> shop.checkouts().get(id).status().state(), RunState.WAITING::equals);
        assertThat(api.get("/orders/" + id).as(View.class).status()).isEqualTo(Status.PENDING);

        assertThat(api.post("/orders/" + id + "/approval", Map.of()).status()).isEqualTo(202);

        assertThat(ended(id).status()).isEqualTo(Status.CONFIRMED);
        assertSound();
    }

    /** W1, W4. */
    @Test
    void aPaymentThatMissesItsDeadlineIsRefunded() throws Exception {
        open(Duration.ofMillis(50));

        String id = place("k", cart("approval"));

        assertThat(ended(id).reason()).contains("The payment was not approved in time");
        assertThat(api.post("/orders/" + id + "/approval", Map.of()).status()).isEqualTo(409);
        assertThat(service.ledger()).isEqualTo(Map.of(id, 0L));
        assertSound();
    }

    /** W1. */
    @Test
    void anOperatorsCancelDuringTheLastStepRecallsTheShippingNotice() throws Exception {
        holdAfterShipping = true;
        open(LONG);
        var run = shop.place("k", cart("ok"));
        shipped.await();

        assertThat(run.cancel()).isTrue();
        holdAfterShipping = false;

        assertThat(assertSound().count(Status.CANCELLED)).isOne();
        until(() -> shop.warehouse.history("tea", Warehouse.Notice.class, 0, 9).size(), notices -> notices == 2);
    }

    @Test
    void aCustomersListShowsTheirOrdersNewestFirstAndCanBeRebuilt() throws Exception {
        open(LONG);
        String first = ended(place("1", cart("ok"))).id();
        String second = ended(place("2", cart("declined"))).id();
        ended(place("3", new Cart("other", "tea", 1, null, "ok")));
        Callable<List<String>> list =
                () -> List.of(api.get("/customers/c/orders").as(Order[].class)).stream()
                        .map(order -> order.id() + order.status())
                        .toList();
        until(list, List.of(second + "CANCELLED", first + "CONFIRMED")::equals);

        shop.listing().rebuild();

        assertThat(shop.listing().awaitCaughtUp(LONG)).isTrue();
        assertThat(list.call()).containsExactly(second + "CANCELLED", first + "CONFIRMED");
    }

    @Test
    void badRequestsAreRefusedByNameAndChangeNothing() throws Exception {
        open(LONG);
        Map<String, Object> bad = Map.of(
                "quantity must be", Map.of("customer", "c", "sku", "tea", "quantity", -1, "card", "ok"),
                "The sku must", Map.of("customer", "c", "quantity", 1, "card", "ok"),
                "cupon", Map.of("customer", "c", "sku", "tea", "quantity", 1, "card", "ok", "cupon", "TEN"),
                "cannot be read", "text");
        for (var request : bad.entrySet()) {
            var response = api.post("/orders", request.getValue(), "Idempotency-Key", "k");
            assertThat(response.status()).isEqualTo(400);
            assertThat(response.body().toString()).contains(request.getKey());
        }

        assertThat(api.post("/orders", cart("ok")).body().toString()).contains("Idempotency-Key");
        assertThat(api.post("/stock/tea", new Level(-5, 1), "Idempotency-Key", "k")
                        .status())
                .isEqualTo(400);
        assertThat(api.get("/orders/none").status()).isEqualTo(404);
        assertThat(api.post("/orders/none/approval", Map.of()).status()).isEqualTo(404);
        assertThat(left("/stock/tea")).isEqualTo(10);
        assertThat(shop.orders.ids("", 1)).isEmpty();
    }

    @Test
    void theAuditFindsALostOrderADoubleChargeAndStockThatWasKept() throws Exception {
        open(LONG);
        String paid = ended(place("1", cart("ok"))).id();
        String undone = ended(place("2", cart("declined"))).id();
        assertSound();
        new Payments(payments).charge("another key", new Payments.Charge(paid, "ok", 400));
        shop.stock().get("tea").<Supply.Grant>ask(reply -> new Supply.Take(undone, 1, reply));

        Audit audit = Audit.of(shop, List.of(paid, "lost"), service::ledger, LONG);

        assertThat(String.join("\n", audit.violations()))
                .contains("1 of 2 accepted orders exist", "has 800 cents kept", "has 1 units taken from stock, not 0");
    }

    @Test
    void theDefaultDemoSurvivesItsKill() {
        var out = new StringWriter();

        int exit = Demos.run(new PrintWriter(out, true), "--orders=100");

        assertThat(out.toString())
                .contains("kill -9", "100 of 100 orders have ended", "Every order has all of its effects, or none.");
        assertThat(exit).isZero();
    }

    private void open(Duration paymentDeadline) throws Exception {
        Durable durable = Durable.open(system, Store.sqlite(directory.resolve("shop.db")));
        var effects = new Effects(durable, new Payments(payments)) {
            @Override
            Order advance(Order to) {
                Order order = super.advance(to);
                if (to.status() == Status.CONFIRMED && holdAfterShipping) {
                    shipped.countDown();
                    until(() -> holdAfterShipping, held -> !held);
                }
                return order;
            }
        };
        shop = new Shop(durable, effects, new Shop.Settings(LONG, paymentDeadline));
        server = shop.serve(0);
        api = new JsonClient(server.url());
        api.post("/stock/tea", new Level(10, 500), "Idempotency-Key", "opening").as(Level.class);
        api.post("/coupons/TEN", new Level(3, 100), "Idempotency-Key", "opening")
                .as(Level.class);
    }

    private static Cart cart(String card) {
        return new Cart("c", "tea", 1, "TEN", card);
    }

    private String place(String key, Cart cart) throws Exception {
        var response = api.post("/orders", cart, "Idempotency-Key", key);
        assertThat(response.status() + " " + response.body().path("status").asString())
                .isIn("201 CONFIRMED", "202 PENDING", "409 CANCELLED");
        return response.body().required("id").asString();
    }

    private View ended(String id) {
        return until(() -> api.get("/orders/" + id).as(View.class), view -> view.status() != Status.PENDING);
    }

    private long left(String path) throws Exception {
        return api.get(path).as(Level.class).count();
    }

    private Audit assertSound() throws InterruptedException {
        Audit audit = Audit.of(shop, List.of(), service::ledger, LONG);
        assertThat(audit.violations()).isEmpty();
        return audit;
    }

    private interface Numbered {
        String call(int n) throws Exception;
    }

    private static List<String> inParallel(int count, Numbered call) throws InterruptedException {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var calls = IntStream.range(0, count).<Callable<String>>mapToObj(n -> () -> call.call(n));
            return threads.invokeAll(calls.toList()).stream()
                    .map(done -> done.resultNow())
                    .toList();
        }
    }

    private static <T> T until(Callable<T> value, Predicate<T> wanted) {
        return Awaitility.await()
                .atMost(LONG)
                .pollInterval(Duration.ofMillis(10))
                .until(value, wanted);
    }
}
