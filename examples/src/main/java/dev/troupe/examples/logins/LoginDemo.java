package dev.troupe.examples.logins;

import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.Stats;
import dev.troupe.examples.console.Inspection;
import dev.troupe.examples.console.Report;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A login service under load, with an actor per user. Some handlers crash and one is slow, and nothing goes missing. */
@Command(
        name = "logins",
        description = "A login service under load, with crashes and a slow user.",
        showDefaultValues = true)
public final class LoginDemo implements Callable<Integer> {
    private static final String SLOW_USER = "u0";
    private static final Duration SLOW_LOOK_UP = Duration.ofMillis(100);
    private static final Duration PROGRESS_EVERY = Duration.ofMillis(250);

    @Option(names = "--users", description = "User actors.")
    private int users = 100_000;

    @Option(names = "--requests", description = "Logins in all; by default, more with --inspect.")
    private long requests = 1_000_000;

    @Option(names = "--clients", description = "Callers, each with one login in flight.")
    private int callers = 256;

    @Mixin
    private final Inspection inspection = new Inspection();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        if (users < 1 || requests < 1 || callers < 1) {
            throw new ParameterException(
                    command.commandLine(), "--users, --requests and --clients must be at least 1.");
        }
        if (inspection.isOn() && !command.commandLine().getParseResult().hasMatchedOption("--requests")) {
            requests *= 50; // long enough to watch
        }
        // The crashes are planned and counted below, so their stack traces would only bury the report.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.troupe", "off");
        var report = new Report(command.commandLine().getOut());
        report.print("%,d clients send %,d logins to %,d user actors.", callers, requests, users);
        report.print(
                "One login in %,d crashes its actor and is sent again. User %s blocks for %d ms on each.%n",
                Clients.CRASH_EVERY, SLOW_USER, SLOW_LOOK_UP.toMillis());

        var ledger = new LongAdder();
        Clients clients;
        double seconds;
        ActorSystem system = ActorSystem.create("logins");
        try (system) {
            inspection.open(system);
            Entities<User.Login> entities = system.entities(
                    "users",
                    id -> Props.of(() -> new User(id.equals(SLOW_USER) ? SLOW_LOOK_UP : Duration.ZERO, ledger)));
            clients = new Clients(entities, users, requests);
            long start = System.nanoTime();
            showProgress(report, clients, clients.start(callers));
            seconds = (System.nanoTime() - start) / 1e9;
            inspection.hold();
        }
        Stats stats = system.stats();
        summarize(report, clients, stats, seconds);
        return audit(report, clients, stats, ledger.sum());
    }

    private void showProgress(Report report, Clients clients, CompletableFuture<Void> done)
            throws InterruptedException, ExecutionException {
        while (true) {
            try {
                done.get(PROGRESS_EVERY.toMillis(), TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException _) {
                long count = clients.acknowledged.sum();
                report.print(
                        "  %3d%%  %,11d acknowledged  %,5d crashes",
                        100 * count / requests, count, clients.crashed.sum());
            }
        }
    }

    private void summarize(Report report, Clients clients, Stats stats, double seconds) {
        Histogram nanos = clients.latencyNanos;
        report.print("%nThroughput    %,.0f logins/s over %.2f s, from a cold start", requests / seconds, seconds);
        report.print(
                "Latency       p50 %.3f ms, p95 %.3f ms, p99 %.3f ms, max %.0f ms",
                nanos.getValueAtPercentile(50) / 1e6,
                nanos.getValueAtPercentile(95) / 1e6,
                nanos.getValueAtPercentile(99) / 1e6,
                nanos.getMaxValue() / 1e6);
        report.print("Restarts      %,d", stats.restarted());
        report.print("Dead letters  %,d%n", stats.deadLetters());
    }

    private int audit(Report report, Clients clients, Stats stats, long ledger) {
        report.check("logins acknowledged to the clients", clients.acknowledged.sum(), requests);
        report.check("logins counted by the user actors", ledger, requests);
        report.check("messages handled by the system", stats.handled(), requests);
        report.check("dead letters, one per crash", stats.deadLetters(), clients.crashed.sum());
        report.check("restarts, one per crash", stats.restarted(), clients.crashed.sum());
        return report.conclude("Every request is accounted for.");
    }
}
