package dev.troupe.benchmarks.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line options that say how to measure. */
public final class Settings {
    enum Side {
        BOTH,
        TROUPE,
        PEER
    }

    @Option(names = "--side", description = "Run one side only: troupe or peer.")
    Side side = Side.BOTH;

    @Option(
            names = "--peer",
            paramLabel = "NAME",
            description =
                    "Where a row has this peer, run no other: pekko-default, pekko-t5 or pekko-t100, for example.")
    @Nullable
    String peer;

    @Option(
            names = {"-f", "--forks"},
            paramLabel = "N",
            description = "JVMs per contender. The table shows their median.")
    int forks = 3;

    @Option(
            names = {"-w", "--warmup"},
            paramLabel = "MS",
            description = "Warm-up time per fork.")
    int warmupMillis = 1300;

    @Option(
            names = {"-m", "--measure"},
            paramLabel = "MS",
            description = "Measured time per fork.")
    int measureMillis = 800;

    @Option(names = "--jvm", paramLabel = "ARG", description = "An extra argument for the forks, as in --jvm=-Xmx8g.")
    List<String> jvmArguments = new ArrayList<>();

    @Option(
            names = "--prof",
            paramLabel = "NAME[:OPTIONS]",
            description = "A JMH profiler, such as gc, stack or jfr:dir=out.")
    List<String> profilers = new ArrayList<>();

    /** Starts with the defaults. */
    public Settings() {}

    /** Returns why these rows cannot be run with these settings, if so. */
    public Optional<String> problemWith(List<Row> rows) {
        if (forks < 1 || warmupMillis < 1 || measureMillis < 1) {
            return Optional.of("--forks, --warmup and --measure must be at least 1.");
        }
        List<String> peers = rows.stream()
                .flatMap(row -> row.peers().stream())
                .map(Contender::name)
                .distinct()
                .toList();
        if (peer != null && !peers.contains(peer)) {
            return Optional.of("No peer is named '" + peer + "'. These rows have " + peers + ".");
        }
        return Optional.empty();
    }

    List<Contender> contendersOf(Row row) {
        var chosen = new ArrayList<Contender>();
        if (side != Side.PEER) {
            chosen.add(row.troupe());
        }
        if (side != Side.TROUPE) {
            List<Contender> named =
                    row.peers().stream().filter(it -> it.name().equals(peer)).toList();
            chosen.addAll(named.isEmpty() ? row.peers() : named);
        }
        return chosen;
    }
}
