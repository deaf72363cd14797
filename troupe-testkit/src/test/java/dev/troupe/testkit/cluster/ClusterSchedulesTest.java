package dev.troupe.testkit.cluster;

import dev.troupe.testkit.SimulatedTest;
import dev.troupe.testkit.Simulation;

/** The first seeds of {@link SimulatedSoak}. */
class ClusterSchedulesTest {
    @SimulatedTest(schedules = 200)
    void theGuaranteesHoldUnderFaultsMovesAndReleases(Simulation simulation) throws Exception {
        SimulatedSoak.schedule(simulation);
    }
}
