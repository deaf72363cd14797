package dev.troupe.benchmarks.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a suite's results as a Markdown table. */
public final class Table {
    private Table() {}

    /** Returns the table, under a line that says how it was measured. A ratio above 1 is in Troupe's favour. */
    public static String render(Suite suite, List<Standing> standings, Settings settings) {
        var lines = new ArrayList<List<String>>();
        lines.add(List.of("Workload", "Troupe", "Best peer", "Set-up", "Ratio", "Best forks", "Must", "Goal"));
        for (Standing standing : standings) {
            lines.add(line(standing));
            standing.row().group().ifPresent(group -> {
                List<Standing> members = standings.stream()
                        .filter(it -> it.row().group().equals(Optional.of(group)))
                        .toList();
                long whole = suite.rows().stream()
                        .filter(it -> it.group().equals(Optional.of(group)))
                        .count();
                if (standing.equals(members.getLast()) && members.size() == whole) {
                    mean(group, members).ifPresent(lines::add);
                }
            });
        }
        return "%n%s: median of %d forks, each at least %d ms of warm-up and %d ms measured; Java %s, %d cores%n%n%s"
                .formatted(
                        suite.name(),
                        settings.forks,
                        settings.warmupMillis,
                        settings.measureMillis,
                        Runtime.version(),
                        Runtime.getRuntime().availableProcessors(),
                        align(lines));
    }

    private static List<String> line(Standing standing) {
        Row row = standing.row();
        String missing = standing.failed() ? "failed" : "";
        Optional<Double> ours = standing.troupe().map(Standing.Score::median);
        return List.of(
                row.title(),
                standing.troupe().map(score -> withRange(score, row.unit())).orElse(missing),
                standing.bestPeer().map(peer -> withRange(peer, row.unit())).orElse(missing),
                standing.bestPeer().map(Standing.Score::name).orElse(""),
                standing.ratio().map(Table::times).orElse(""),
                standing.ratioOfBestForks().map(Table::times).orElse(""),
                verdict(row.must(), row.unit(), ours, standing.ratio()),
                verdict(row.goal(), row.unit(), ours, standing.ratio()));
    }

    private static String withRange(Standing.Score score, Unit unit) {
        return score.lowest() == score.highest()
                ? unit.format(score.median())
                : "%s (%s to %s)"
                        .formatted(
                                unit.format(score.median()), unit.format(score.lowest()), unit.format(score.highest()));
    }

    private static Optional<List<String>> mean(Row.Group group, List<Standing> members) {
        if (members.stream().anyMatch(member -> member.ratio().isEmpty())) {
            return Optional.empty();
        }
        double mean = geometricMean(members, Standing::ratio);
        return Optional.of(List.of(
                "**Geometric mean of these " + members.size() + "**",
                "",
                "",
                "",
                times(mean),
                times(geometricMean(members, Standing::ratioOfBestForks)),
                verdict(group.must(), Unit.PER_SECOND, Optional.empty(), Optional.of(mean)),
                verdict(group.goal(), Unit.PER_SECOND, Optional.empty(), Optional.of(mean))));
    }

    private static double geometricMean(List<Standing> members, Function<Standing, Optional<Double>> ratio) {
        return Math.exp(members.stream()
                .mapToDouble(member -> Math.log(ratio.apply(member).orElseThrow()))
                .average()
                .orElseThrow());
    }

    private static String verdict(Target target, Unit unit, Optional<Double> figure, Optional<Double> ratio) {
        return switch (target) {
            case Target.None() -> "";
            case Target.Times(double least) -> times(least) + met(ratio.map(it -> it >= least));
            case Target.Figure(double limit) ->
                unit.format(limit) + met(figure.map(it -> unit.advantage(it, limit) >= 1));
        };
    }

    private static String met(Optional<Boolean> reached) {
        return reached.map(yes -> yes ? " met" : " missed").orElse("");
    }

    private static String times(double ratio) {
        return Double.isFinite(ratio) ? Unit.threeDigits(ratio) + "x" : ""; // a figure of 0 gives no ratio
    }

    private static String align(List<List<String>> lines) {
        List<Integer> widths = IntStream.range(0, lines.getFirst().size())
                .mapToObj(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .toList();
        var ruled = new ArrayList<>(lines);
        ruled.add(1, widths.stream().map("-"::repeat).toList());
        return ruled.stream()
                .map(line -> IntStream.range(0, line.size())
                        .mapToObj(column -> line.get(column)
                                + " "
                                        .repeat(widths.get(column)
                                                - line.get(column).length()))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }
}
