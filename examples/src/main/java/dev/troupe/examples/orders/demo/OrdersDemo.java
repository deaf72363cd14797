package dev.troupe.examples.orders.demo;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.Callers;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import dev.troupe.examples.console.Scratch;
import dev.troupe.examples.console.ServerProcess;
import dev.troupe.examples.orders.Audit;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Places orders over HTTP, kills the shop half-way, starts it again, and audits it. */
@Command(
        name = "orders",
        description = "A shop on SQLite that is killed in mid-sale, and an audit of its books.",
        showDefaultValues = true)
public final class OrdersDemo implements Callable<Integer> {
    private static final int CALLERS = 128;

    @Option(names = "--orders", description = "Orders to place.")
    private int count = 4000;

    @Option(names = "--seed", description = "Chooses the orders.")
    private long seed = 1;

    @Option(names = "--serve", description = "Leave the HTTP API up, and send no load.")
    private boolean serve;

    @Option(names = "--port", description = "With --serve: the port on loopback.")
    private int port = 8080;

    @Option(names = "--store", description = "With --serve: the SQLite file.")
    private Path store = Path.of("orders.db");

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    private final Map<Integer, String> answered = new ConcurrentHashMap<>(); // the ids, by number in the load
    private long start;

    /** The load fails hundreds of steps on purpose, and a warning for each would bury the report. */
    static void hidePlannedFailures() {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.troupe.workflow", "error");
    }

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        if (count < 2 || count > 1_000_000) {
            throw new ParameterException(command.commandLine(), "--orders must be from 2 to 1,000,000.");
        }
        var report = new Report(command.commandLine().getOut());
        try (var service = new PaymentService();
                var payments = new JsonClient(service.url())) {
            if (serve) {
                return serve(report, new Payments(payments));
            }
            hidePlannedFailures();
            report.print("""
                    %d callers place %,d orders over HTTP. Each locks stock and a coupon, pays and ships.
                    The payment service is a local stand-in that declines, fails and loses responses.
                    """, CALLERS, count);
            start = System.nanoTime();
            try (var scratch = new Scratch()) {
                sell(report, scratch.store(), service, count / 2);
                sell(report, scratch.store(), service, count);
                return audit(report, scratch.store(), service, new Payments(payments));
            }
        }
    }

    /** Starts the shop, places the orders that have had no answer yet, and kills it at so many answers. */
    private void sell(Report report, Path file, PaymentService service, int until)
            throws IOException, InterruptedException, ExecutionException {
        var load = new Load(seed);
        var killed = new AtomicBoolean();
        var cutOff = new AtomicInteger();
        try (var shop = new ServerProcess(
                        ShopProcess.class, file.toString(), service.url().toString(), Integer.toString(count));
                var api = new JsonClient(shop.url())) {
            progress(
                    report,
                    "The shop is up, as process " + shop.pid()
                            + (until < count ? "." : ". Callers retry with the same keys."));
            Callers.run(CALLERS, count, n -> {
                if (killed.get() || answered.containsKey(n)) {
                    return;
                }
                try {
                    var response = api.post("/orders", load.cart(n), "Idempotency-Key", load.key(n));
                    if (!Set.of(201, 202, 409).contains(response.status())) {
                        throw new IllegalStateException("Order " + n + " was answered with " + response);
                    }
                    answered.put(n, response.body().required("id").asString());
                } catch (IOException e) {
                    if (!killed.get()) {
                        throw e;
                    }
                    cutOff.incrementAndGet();
                }
                if (answered.size() >= until && killed.compareAndSet(false, true)) {
                    shop.close();
                }
            });
        }
        progress(
                report,
                until < count
                        ? "kill -9, with " + cutOff + " requests in flight."
                        : "kill -9 again, and audit the file.");
    }

    private int audit(Report report, Path file, PaymentService service, Payments payments) throws InterruptedException {
        try (var system = ActorSystem.create("shop")) {
            var shop = new Shop(Durable.open(system, Store.sqlite(file)), payments, ShopProcess.SETTINGS);
            inspection.open(system);
            Audit audit = Audit.of(shop, answered.values(), service::ledger, Duration.ofMinutes(1));
            report.print(
                    "%n%,d orders are confirmed, and %,d were cancelled and undone.%n",
                    audit.count(Status.CONFIRMED), audit.count(Status.CANCELLED));
            report.check(
                    "orders, one for each key", audit.count(Status.CONFIRMED) + audit.count(Status.CANCELLED), count);
            audit.totals().forEach(total -> report.check(total.what(), total.found(), total.expected()));
            audit.violations().stream().limit(20).forEach(report::fail);
            inspection.hold();
            return report.conclude("Every order has all of its effects, or none.");
        }
    }

    private int serve(Report report, Payments payments) throws InterruptedException {
        try (var system = ActorSystem.create("shop")) {
            var settings = new Shop.Settings(Duration.ofSeconds(10), Duration.ofMinutes(1));
            var shop = new Shop(Durable.open(system, Store.sqlite(store)), payments, settings);
            new Load(seed).stockUp(shop, count);
            inspection.open(system);
            try (LocalServer server = shop.serve(port)) {
                report.print("""
                        The orders are in %2$s, and payments go to a local stand-in. Stop with Ctrl-C, or try:

                          curl %1$s/orders -H 'Idempotency-Key: 1' \\
                            -d '{"customer": "c1", "sku": "tea", "quantity": 2, "coupon": "WELCOME", "card": "lossy"}'
                          curl %1$s/customers/c1/orders
                          curl %1$s/stock/tea""", server.url(), store);
                Thread.sleep(Long.MAX_VALUE);
                return 0;
            }
        }
    }

    private void progress(Report report, String news) {
        report.print("%5.1f s  %,7d answered  %s", (System.nanoTime() - start) / 1e9, answered.size(), news);
    }
}
