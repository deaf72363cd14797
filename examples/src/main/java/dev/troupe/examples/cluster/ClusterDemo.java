package dev.troupe.examples.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.durable.Store;
import dev.troupe.examples.bank.Account;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.ScratchPostgres;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Moves money between accounts on three nodes, kills one of the nodes, and audits every account. */
@Command(
        name = "cluster",
        description = "Three nodes on a scratch PostgreSQL. One is killed under load, and nothing is lost.",
        showDefaultValues = true)
public final class ClusterDemo implements Callable<Integer> {
    private static final List<String> NAMES = List.of("node-a", "node-b", "node-c");
    private static final int SHARDS = 256;
    private static final Duration LINE_EVERY = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Option(names = "--lease", description = "Seconds of silence after which a node is declared dead.")
    private int lease = 6;

    @Option(names = "--payments", description = "Payments before the kill, and again after the shards have moved.")
    private int payments = 10_000;

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    private long start;

    @Override
    public Integer call() throws InterruptedException {
        if (lease < 1 || lease > 20 || payments < 1 || payments > 100_000) {
            throw new ParameterException(
                    command.commandLine(), "--lease must be from 1 to 20, and --payments from 1 to 100,000.");
        }
        // The kill is planned, and a warning for each ask that it cuts off would bury the report.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        var report = new Report(command.commandLine().getOut());
        report.print("Starting a scratch PostgreSQL and three nodes, each in a process of its own.");
        try (var postgres = ScratchPostgres.start();
                var a = node(0, postgres);
                var b = node(1, postgres);
                var c = node(2, postgres);
                var system = ActorSystem.create("callers")) {
            var cluster = Cluster.join(system, Store.postgres(postgres.url()), BankNode.ANY_PORT);
            List.of(a, b, c).forEach(node -> node.await("ready"));
            inspection.open(system);
            int exit = run(report, cluster, b);
            inspection.hold();
            return exit;
        }
    }

    private ChildJvm node(int number, ScratchPostgres postgres) {
        return ChildJvm.start(BankNode.class, NAMES.get(number), postgres.url(), Integer.toString(lease));
    }

    private int run(Report report, Cluster cluster, ChildJvm victim) throws InterruptedException {
        report.print(
                "%d callers in a fourth process move money between %,d durable accounts.%n%n%7s  %-26s %9s %9s",
                Payers.CALLERS, Payers.ACCOUNTS, "time", "shards on a, b and c", "payments", "repeated");
        start = System.nanoTime();
        var payers = new Payers(cluster.durable().client(Account.TYPE));
        Runnable line = () -> report.print(
                "%5.1f s  %-26s %,9d %,9d",
                seconds(), shardCounts(cluster), payers.confirmed.sum(), payers.repeated.sum());
        try (payers) {
            show(line, () -> isOwnedBy(cluster, 3) && payers.confirmed.sum() >= payments);
            victim.kill();
            double killedAt = seconds();
            report.print(
                    "%5.1f s  kill -9 %s. Calls to its accounts wait until its lease runs out.",
                    killedAt, NAMES.get(1));
            show(line, () -> isOwnedBy(cluster, 2));
            report.print("%5.1f s  Its shards have moved, %.1f s after the kill.", seconds(), seconds() - killedAt);
            long enough = payers.confirmed.sum() + payments;
            show(line, () -> payers.confirmed.sum() >= enough);
        }
        long agreeing = 0; // the last payments may still be on their way to their receivers
        for (double end = seconds() + 30; agreeing < Payers.ACCOUNTS && seconds() < end; ) {
            agreeing = payers.accountsThatAgree();
        }
        report.print("%nAudit of %,d confirmed payments:", payers.confirmed.sum());
        report.check("accounts hold exactly what the callers' own books say", agreeing, Payers.ACCOUNTS);
        return report.conclude("Nothing was lost, and nothing happened twice.");
    }

    /** Prints a line now and then, until a condition holds. */
    private void show(Runnable line, BooleanSupplier done) throws InterruptedException {
        for (long began = System.nanoTime(), printed = began; !done.getAsBoolean(); Thread.sleep(10)) {
            if (System.nanoTime() - began > PATIENCE.toNanos()) {
                throw new IllegalStateException("The cluster got no further in " + PATIENCE);
            } else if (System.nanoTime() - printed > LINE_EVERY.toNanos()) {
                printed = System.nanoTime();
                line.run();
            }
        }
        line.run();
    }

    private static boolean isOwnedBy(Cluster cluster, int nodes) {
        Map<Integer, Long> owners = cluster.shards(Account.TYPE.name());
        return owners.size() == SHARDS && Set.copyOf(owners.values()).size() == nodes;
    }

    private static String shardCounts(Cluster cluster) {
        var owners = cluster.shards(Account.TYPE.name()).values();
        List<NodeInfo> members = cluster.nodes();
        return NAMES.stream()
                .map(name -> members.stream()
                        .filter(node -> node.name().equals(name))
                        .map(node -> Collections.frequency(owners, node.id()) + (node.reachable() ? " " : "?"))
                        .findFirst()
                        .orElse("dead"))
                .map(count -> " ".repeat(6 - count.length()) + count)
                .collect(Collectors.joining());
    }

    private double seconds() {
        return (System.nanoTime() - start) / 1e9;
    }
}
