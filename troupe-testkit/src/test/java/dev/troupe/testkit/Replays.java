package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

final class Replays {
    private Replays() {}

    /** Checks that each seed gives one history twice, and that no two seeds give the same. */
    static void assertReplays(int seeds, Simulation.Scenario scenario) {
        var distinct = new HashSet<List<String>>();
        for (long seed = 1; seed <= Long.getLong("troupe.schedules", seeds); seed++) {
            List<String> first = history(seed, scenario);
            assertThat(history(seed, scenario)).as("seed %d", seed).isEqualTo(first);
            assertThat(distinct.add(first)).isTrue();
        }
    }

    private static List<String> history(long seed, Simulation.Scenario scenario) {
        var lines = new ArrayList<String>();
        Simulation.replay(seed, simulation -> {
            scenario.run(simulation);
            lines.addAll(simulation.history());
        });
        return lines;
    }
}
