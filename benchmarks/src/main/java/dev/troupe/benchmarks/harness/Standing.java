package dev.troupe.benchmarks.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The figures that one row's contenders have reached so far. */
public final class Standing {
    /** A contender's median. */
    record Score(String name, double median, double lowest, double highest) {
        double best(Unit unit) {
            return unit.advantage(highest, lowest) >= 1 ? highest : lowest;
        }
    }

    private final Row row;
    private final int forks;
    private final Map<String, List<Double>> figures = new LinkedHashMap<>();
    private final Set<String> failures = new HashSet<>();

    Standing(Row row, int forks) {
        this.row = row;
        this.forks = forks;
    }

    /** Returns whether a fork failed, for example on a wrong result. */
    public boolean failed() {
        return !failures.isEmpty();
    }

    Row row() {
        return row;
    }

    void add(Contender contender, double figure) {
        figures.computeIfAbsent(contender.name(), _ -> new ArrayList<>()).add(figure);
    }

    void fail(Contender contender) {
        failures.add(contender.name());
    }

    /** Returns whether another fork could change the table. It cannot for a peer that is sure to lose to another. */
    boolean needs(Contender contender) {
        if (failures.contains(contender.name())) {
            return false;
        }
        double atBest = finalMedian(contender, true);
        return contender.equals(row.troupe())
                || row.peers().stream().noneMatch(rival -> row.unit().advantage(finalMedian(rival, false), atBest) > 1);
    }

    Optional<Score> troupe() {
        return score(row.troupe());
    }

    Optional<Score> bestPeer() {
        return row.peers().stream()
                .flatMap(peer -> score(peer).stream())
                .max(Comparator.comparingDouble(score -> row.unit().advantage(score.median(), 1)));
    }

    Optional<Double> ratio() {
        return troupe().flatMap(ours -> bestPeer().map(theirs -> row.unit().advantage(ours.median(), theirs.median())));
    }

    /** Returns the ratio of Troupe's best fork to the best fork of any peer. */
    Optional<Double> ratioOfBestForks() {
        Unit unit = row.unit();
        return troupe().flatMap(ours -> row.peers().stream()
                .flatMap(peer -> score(peer).stream())
                .map(theirs -> unit.advantage(ours.best(unit), theirs.best(unit)))
                .min(Comparator.naturalOrder()));
    }

    private Optional<Score> score(Contender contender) {
        return Optional.ofNullable(figures.get(contender.name()))
                .filter(_ -> !failures.contains(contender.name()))
                .map(values ->
                        new Score(contender.name(), median(values), Collections.min(values), Collections.max(values)));
    }

    /** Returns the median that a contender ends with if all its remaining forks go endlessly well, or badly. */
    private double finalMedian(Contender contender, boolean well) {
        var values = new ArrayList<>(figures.getOrDefault(contender.name(), List.of()));
        double extreme = well == (row.unit() == Unit.PER_SECOND) ? Double.POSITIVE_INFINITY : 0;
        values.addAll(Collections.nCopies(forks - values.size(), extreme));
        return median(values);
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    @Override
    public String toString() {
        return figures.entrySet().stream()
                .map(entry -> entry.getKey() + " "
                        + entry.getValue().stream().map(row.unit()::format).toList())
                .collect(Collectors.joining(", ", row.name() + ": ", ""));
    }
}
