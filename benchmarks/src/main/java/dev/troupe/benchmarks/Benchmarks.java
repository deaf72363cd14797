package dev.troupe.benchmarks;

import dev.troupe.benchmarks.cluster.TwoProcesses;
import dev.troupe.benchmarks.durable.DurableSuite;
import dev.troupe.benchmarks.durable.NeighbourSuite;
import dev.troupe.benchmarks.durable.StateSuite;
import dev.troupe.benchmarks.features.Features;
import dev.troupe.benchmarks.harness.Contest;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Settings;
import dev.troupe.benchmarks.harness.Standing;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Table;
import dev.troupe.benchmarks.inspector.Answers;
import dev.troupe.benchmarks.limit.LimitSuite;
import dev.troupe.benchmarks.local.OneProcess;
import dev.troupe.benchmarks.local.Scale;
import dev.troupe.benchmarks.simulation.Simulations;
import dev.troupe.benchmarks.telemetry.Telemetry;
import dev.troupe.benchmarks.transaction.TransactionSuite;
import dev.troupe.benchmarks.workflow.DistantSuite;
import dev.troupe.benchmarks.workflow.WorkflowSuite;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code ./run bench}. To add a suite, implement {@link Suite} and list it here. */
@Command(
        name = "./run bench",
        description = "Measures Troupe beside its peers.",
        sortOptions = false,
        showDefaultValues = true)
public final class Benchmarks implements Callable<Integer> {
    private final List<Suite> suites = List.of(
            new OneProcess(),
            new Scale(),
            new Answers(),
            new Features(),
            new Telemetry(),
            new DurableSuite.OnPostgres(),
            new DurableSuite.OnSqlite(),
            new StateSuite(),
            new NeighbourSuite(),
            new WorkflowSuite(),
            new LimitSuite(),
            new TransactionSuite(),
            new DistantSuite(),
            new Simulations(),
            new TwoProcesses());

    @Parameters(paramLabel = "NAME", description = "Suites, groups or rows. A row may be given as suite/row.")
    private List<String> names = List.of("one-process");

    @Mixin
    private Settings settings = new Settings();

    @Option(names = "--list", description = "List the suites and their rows.")
    private boolean list;

    @SuppressWarnings("UnusedVariable") // picocli reads it
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    Benchmarks() {}

    /** Exits with 1 if a workload failed or gave a wrong result, and with 2 on bad arguments. */
    public static void main(String[] args) {
        System.exit(run(args));
    }

    static int run(String... args) {
        return new CommandLine(new Benchmarks())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args);
    }

    @Override
    public Integer call() throws Exception {
        if (list) {
            suites.forEach(Benchmarks::list);
            return 0;
        }
        Optional<String> problem = names.stream()
                .filter(name -> suites.stream()
                        .allMatch(suite -> select(suite, List.of(name)).isEmpty()))
                .map(name -> "Nothing is named '" + name + "'. See ./run bench --list.")
                .findFirst()
                .or(() -> settings.problemWith(suites.stream()
                        .flatMap(suite -> select(suite, names).stream())
                        .toList()));
        if (problem.isPresent()) {
            System.err.println(problem.get());
            return 2;
        }
        boolean failed = false;
        for (Suite suite : suites) {
            List<Row> rows = select(suite, names);
            if (!rows.isEmpty()) {
                List<Standing> standings = Contest.run(suite, rows, settings);
                System.out.println(Table.render(suite, standings, settings));
                failed |= standings.stream().anyMatch(Standing::failed);
            }
        }
        return failed ? 1 : 0;
    }

    private static List<Row> select(Suite suite, List<String> names) {
        return suite.rows().stream()
                .filter(row -> Stream.of(suite.name(), row.name(), suite.name() + "/" + row.name(), groupName(row))
                        .anyMatch(names::contains))
                .toList();
    }

    private static String groupName(Row row) {
        return row.group().map(Row.Group::name).orElse(row.name());
    }

    private static void list(Suite suite) {
        System.out.println(suite.name());
        for (Row row : suite.rows()) {
            String group = row.group().map(it -> " [" + it.name() + "]").orElse("");
            System.out.printf("  %-24s %s%s%n", row.name(), row.title(), group);
        }
    }
}
