package dev.troupe.benchmarks.harness;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs a suite's contenders, one JMH fork at a time. They take turns, so that a noisy minute hits all of them. */
public final class Contest {
    private static final List<String> JVM_DEFAULTS = List.of(
            "-Xms2g",
            "-Xmx2g",
            "-XX:+AlwaysPreTouch", // or whichever side allocates faster spends its measured time in page faults
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow", // for JMH and the peers
            "--add-opens=java.base/java.lang=ALL-UNNAMED", // Pekko's virtual-thread dispatcher asks for it
            "-Djmh.shutdownTimeout=1", // a workload that failed leaves its system open
            "-Dslf4j.internal.verbosity=ERROR",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

    private final Suite suite;
    private final Settings settings;
    private final List<String> suiteArguments;

    private Contest(Suite suite, Settings settings, List<String> suiteArguments) {
        this.suite = suite;
        this.settings = settings;
        this.suiteArguments = suiteArguments;
    }

    /** Measures these rows of a suite, and prints each fork's figure to standard error as it goes. */
    public static List<Standing> run(Suite suite, List<Row> rows, Settings settings) throws Exception {
        var contest = new Contest(suite, settings, suite.start());
        try {
            return rows.stream().map(contest::measure).toList();
        } finally {
            suite.stop();
        }
    }

    private Standing measure(Row row) {
        var standing = new Standing(row, settings.forks);
        for (int round = 0; round < settings.forks; round++) {
            for (Contender contender : settings.contendersOf(row)) {
                if (standing.needs(contender)) {
                    fork(row, contender)
                            .ifPresentOrElse(figure -> standing.add(contender, figure), () -> standing.fail(contender));
                }
            }
        }
        System.err.println(standing);
        return standing;
    }

    private OptionalDouble fork(Row row, Contender contender) {
        var log = new ByteArrayOutputStream();
        var format = OutputFormatFactory.createFormatInstance(
                new PrintStream(log, true, StandardCharsets.UTF_8), VerboseMode.NORMAL);
        try {
            RunResult result = new Runner(options(row, contender).build(), format).runSingle();
            Result<?> figure = result.getSecondaryResults().get("figure");
            double score = Objects.requireNonNull(figure).getScore();
            if (!settings.profilers.isEmpty()) {
                System.err.print(log.toString(StandardCharsets.UTF_8));
                if (contender instanceof Contender.Repeated) {
                    System.err.printf(
                            "Above, one op is a batch of %.0f operations.%n",
                            score / result.getPrimaryResult().getScore());
                }
            }
            return OptionalDouble.of(score);
        } catch (RunnerException e) {
            System.err.printf(
                    "%s%n%s failed in %s: %s%n",
                    log.toString(StandardCharsets.UTF_8), contender.name(), row.name(), e.getMessage());
            return OptionalDouble.empty();
        }
    }

    private ChainedOptionsBuilder options(Row row, Contender contender) {
        String[] jvmArguments = Stream.of(JVM_DEFAULTS, suiteArguments, row.jvmArguments(), settings.jvmArguments)
                .flatMap(List::stream)
                .toArray(String[]::new);
        int warmupMillis = settings.warmupMillis * row.warmupFactor();
        ChainedOptionsBuilder options = new OptionsBuilder()
                .param("suite", suite.getClass().getName())
                .param("row", row.name())
                .param("contender", contender.name())
                .param("warmupMillis", String.valueOf(warmupMillis))
                .param("measureMillis", String.valueOf(settings.measureMillis))
                .forks(1)
                .jvmArgs(jvmArguments)
                .measurementIterations(1)
                .syncIterations(false)
                .shouldFailOnError(true);
        for (String profiler : settings.profilers) {
            String[] nameAndOptions = profiler.split(":", 2);
            options.addProfiler(nameAndOptions[0], nameAndOptions.length == 2 ? nameAndOptions[1] : "");
        }
        return switch (contender) {
            case Contender.Once _ -> options.include("Forked.once").warmupIterations(0);
            case Contender.Repeated _ ->
                options.include("Forked.repeated")
                        .warmupIterations(1)
                        .warmupTime(TimeValue.milliseconds(warmupMillis))
                        .measurementTime(TimeValue.milliseconds(settings.measureMillis));
        };
    }
}
