package dev.troupe.benchmarks.harness;

import java.util.List;
import java.util.Optional;

/**
 * One line of a table. Start from {@link #of}.
 *
 * @param name picks it on the command line
 * @param contenders Troupe first, then its peers, of which the best counts
 * @param jvmArguments for this row's forks; they override the defaults
 */
public record Row(
        String name,
        String title,
        Unit unit,
        List<Contender> contenders,
        Target must,
        Target goal,
        Optional<Group> group,
        List<String> jvmArguments,
        int warmupFactor) {
    /** Rows whose ratios have a geometric mean in the table. Its name picks them all on the command line. */
    public record Group(String name, Target must, Target goal) {}

    /** Returns a row with no targets. The first contender is Troupe. */
    public static Row of(String name, String title, Unit unit, List<Contender> contenders) {
        return new Row(name, title, unit, contenders, Target.NONE, Target.NONE, Optional.empty(), List.of(), 1);
    }

    /** Returns this row with targets. */
    public Row targets(Target must, Target goal) {
        return new Row(name, title, unit, contenders, must, goal, group, jvmArguments, warmupFactor);
    }

    /** Returns this row as a member of a group. */
    public Row in(Group group) {
        return new Row(name, title, unit, contenders, must, goal, Optional.of(group), jvmArguments, warmupFactor);
    }

    /** Returns this row with JVM arguments of its own. */
    public Row jvm(String... arguments) {
        return new Row(name, title, unit, contenders, must, goal, group, List.of(arguments), warmupFactor);
    }

    /** Returns this row with a warm-up so many times as long, for work that runs through much code. */
    public Row warmupTimes(int factor) {
        return new Row(name, title, unit, contenders, must, goal, group, jvmArguments, factor);
    }

    Contender troupe() {
        return contenders.getFirst();
    }

    List<Contender> peers() {
        return contenders.subList(1, contenders.size());
    }
}
