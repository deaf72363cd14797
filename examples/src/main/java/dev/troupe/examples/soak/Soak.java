package dev.troupe.examples.soak;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.Report;
import dev.troupe.examples.orders.Audit;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.orders.demo.Load;
import dev.troupe.examples.orders.demo.PaymentService;
import dev.troupe.examples.web.JsonClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command behind {@code ./run soak}. */
@Command(
        name = "./run soak",
        description = "Runs the order application on three nodes under faults, and audits it.",
        showDefaultValues = true)
public final class Soak implements Callable<Integer> {
    private static final int MINUTES_TO_LEVEL_OFF = 12; // a third of that covers passivation and the retention of ids
    private static final int MINUTES_TO_OUTNUMBER_HEAPS = 20;
    private static final Duration CALM = Duration.ofSeconds(6);
    private static final int FAULT_SECONDS_PER_MINUTE = 56; // the rest is for the audit, which grows with the run
    private static final Duration GRACE = Duration.ofSeconds(110); // with the time to stop the nodes, two minutes
    private static final int VIOLATIONS_SHOWN = 20;

    @Option(names = "--minutes", description = "How long it runs, from 1 to 600. It ends at most two minutes later.")
    private int minutes = 10;

    @Option(names = "--seed", description = "Chooses the orders and the faults.")
    private long seed = System.currentTimeMillis();

    @Option(names = "--faults", split = ",", description = "The kinds of fault to choose from.")
    private List<Faults.Kind> kinds = List.of(Faults.Kind.values());

    @Option(names = "--load", description = "The share of the full load, in percent, from 1 to 1000.")
    private int load = 100;

    @SuppressWarnings("UnusedVariable") // picocli reads it
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    private final Report report = new Report(new PrintWriter(System.out, true, System.out.charset()));
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();
    private final Level heap = new Level("MB of live heap on the oldest node", 8);
    private final Level threads = new Level("platform threads on the oldest node", 8);
    private final Level connections = new Level("database connections", 6);
    private final Level mail = new Level("rows of stored mail", 200);
    private final Level ids = new Level("rows of message ids", 1000);

    private Soak() {}

    /** Exits with 1 on any violation, and with 2 on bad arguments. */
    public static void main(String[] args) {
        System.exit(new CommandLine(new Soak()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (minutes < 1 || minutes > 600 || load < 1 || load > 1000) {
            throw new ParameterException(
                    new CommandLine(this), "--minutes must be from 1 to 600, and --load from 1 to 1000.");
        }
        long deadline = System.nanoTime() + GRACE.plusMinutes(minutes).toNanos();
        Path logs = Files.createTempDirectory("troupe-soak");
        report.print("Seed %d, for %d minutes. The nodes' logs go to %s.%n", seed, minutes, logs);
        try (var service = new PaymentService();
                var fleet = new Fleet(service.url(), logs)) {
            Thread run = start("The run", () -> run(fleet, service));
            if (!run.join(Duration.ofNanos(deadline - System.nanoTime()))) {
                violations.add("The run has not ended in time. It is at " + List.of(run.getStackTrace()));
            }
            judgeLevels();
            violations.stream().limit(VIOLATIONS_SHOWN).forEach(report::fail);
        }
        return report.conclude("Every call ended, and every request has all of its effects exactly once, or none.");
    }

    private interface Task {
        void run() throws IOException, InterruptedException, ExecutionException, SQLException;
    }

    private Thread start(String name, Task task) {
        return Thread.ofPlatform().daemon().start(() -> {
            try {
                task.run();
            } catch (Exception | Error e) {
                violations.add(name + " failed with " + e);
                e.printStackTrace();
            }
        });
    }

    private void run(Fleet fleet, PaymentService service)
            throws IOException, InterruptedException, ExecutionException, SQLException {
        var intensity = new Intensity(load);
        fleet.start(minutes * 60 * 2 * intensity.of(OrderTraffic.PER_SECOND));
        var traffic = new Traffic(fleet, violations::add);
        try (var orders = new OrderTraffic(traffic, new Load(seed), intensity, violations::add);
                var documents = new DocumentTraffic(traffic, intensity, seed, violations::add);
                var wallets = new WalletTraffic(fleet, traffic, intensity, seed, violations::add)) {
            try (var maintenance = new Maintenance(fleet.postgres.url())) {
                var faults = new Faults(
                        fleet, traffic, orders.arrivals, intensity, maintenance, kinds, seed, violations::add);
                report.print(
                        " time  fault              orders  repeats  heap MB  threads  connections   mail     ids  documents MB");
                long start = System.nanoTime();
                Thread.sleep(CALM);
                while (since(start).toSeconds() < (long) minutes * FAULT_SECONDS_PER_MINUTE && violations.isEmpty()) {
                    Faults.Kind kind = faults.strike();
                    Thread.sleep(CALM);
                    fleet.awaitWhole();
                    orders.arrivals.catchUp();
                    wallets.catchUp();
                    checkThreads(fleet);
                    printGauges(since(start), kind, fleet, orders, traffic.repeats(), documents);
                }
            }
            long start = System.nanoTime();
            for (Thread audit : List.of(
                    start("The audit of the orders", () -> audit(fleet, orders, service)),
                    start("The audit of the documents", documents::finish),
                    start("The audit of the wallets", wallets::finish))) {
                audit.join();
            }
            checkThreads(fleet);
            judgeDocuments(documents);
            report.print("%,d requests to wallets were checked.", wallets.count());
            report.print("The audit took %d s.", since(start).toSeconds());
        }
    }

    private static Duration since(long startNanos) {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    private void printGauges(
            Duration time, Faults.Kind kind, Fleet fleet, OrderTraffic orders, int repeats, DocumentTraffic documents) {
        String[] oldest = fleet.node(0).ask("gauges").split(" ", -1);
        report.print(
                "%2d:%02d  %-16s %,8d %,8d %8d %8d %12d %,6d %,7d %,13d",
                time.toMinutes(),
                time.toSecondsPart(),
                kind,
                orders.accepted().size(),
                repeats,
                heap.add(Long.parseLong(oldest[0]) >> 20),
                threads.add(Long.parseLong(oldest[1])),
                connections.add(fleet.count("pg_stat_activity WHERE backend_type = 'client backend'")),
                mail.add(fleet.count("troupe_mail")),
                ids.add(fleet.count("troupe_message_id")),
                documents.megabytes());
    }

    /** It throws if any node has died, of a full heap for example. */
    private void checkThreads(Fleet fleet) {
        for (Fleet.Node node : fleet.nodes()) {
            String problems = node.ask("problems");
            if (!problems.isEmpty()) {
                violations.add(node.name() + ": " + problems);
            }
        }
    }

    private void judgeDocuments(DocumentTraffic documents) {
        int heaps = Fleet.NODES * Fleet.HEAP_MEGABYTES;
        report.print(
                "%n%,d documents of %,d MB in all were read back. The heaps hold %d MB together.",
                documents.count(), documents.megabytes(), heaps);
        if (minutes * load >= MINUTES_TO_OUTNUMBER_HEAPS * 100
                && violations.isEmpty()
                && documents.megabytes() <= heaps) {
            violations.add("Too few documents were written to outnumber the heaps");
        }
    }

    private void audit(Fleet fleet, OrderTraffic orders, PaymentService service) throws InterruptedException {
        orders.arrivals.finish();
        int placed = orders.arrivals.count();
        var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (var payments = new JsonClient(service.url());
                var system = ActorSystem.create("auditor")) {
            var cluster = Cluster.join(system, Store.postgres(fleet.postgres.url()), anyPort);
            var shop = new Shop(cluster.durable(), new Payments(payments), ShopNode.SETTINGS);
            Audit audit = Audit.of(shop, orders.accepted(), service::ledger, GRACE);
            long confirmed = audit.count(Status.CONFIRMED);
            report.print("%n%,d orders are confirmed.", confirmed);
            report.check("orders were answered", orders.accepted().size(), placed);
            report.check("orders, one for each key", confirmed + audit.count(Status.CANCELLED), placed);
            audit.totals().forEach(total -> report.check(total.what(), total.found(), total.expected()));
            violations.addAll(audit.violations());
        }
    }

    private void judgeLevels() {
        if (minutes < MINUTES_TO_LEVEL_OFF || !violations.isEmpty()) {
            report.print("Growth is judged only in a whole run of %d minutes or more.", MINUTES_TO_LEVEL_OFF);
            return;
        }
        for (Level level : List.of(heap, threads, connections, mail, ids)) {
            if (level.grows()) {
                report.fail(level.toString());
            } else {
                report.print("  ok     %s", level);
            }
        }
    }
}
