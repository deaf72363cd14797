package dev.troupe.testkit.cluster;

import dev.troupe.testkit.Simulation;
import java.util.ArrayList;

/** {@code ./run soak simulated}: runs the cluster's schedules with many seeds, and goes on after one that fails. */
final class SimulatedSoak {
    private static final int FAILURES_SHOWN = 3;

    private SimulatedSoak() {}

    /** Most seeds are spent on faults. A seed always runs the same scenario. */
    static void schedule(Simulation simulation) throws Exception {
        switch (Math.floorMod(simulation.seed(), 10)) {
            case 0 -> ShopSchedule.underMoves(simulation);
            case 1 -> ReleaseSchedule.rollForward(simulation, false);
            case 2 -> ReleaseSchedule.rollForward(simulation, true);
            case 3 -> ReleaseSchedule.rollBack(simulation);
            default -> ShopSchedule.underFaults(simulation);
        }
    }

    /** Takes the number of seeds and the first of them. */
    public static void main(String[] arguments) {
        long count = Long.parseLong(arguments[0]);
        long first = Long.parseLong(arguments[1]);
        long start = System.nanoTime();
        var failed = new ArrayList<Long>();
        for (long seed = first; seed < first + count; seed++) {
            try {
                Simulation.replay(seed, SimulatedSoak::schedule);
            } catch (AssertionError e) {
                failed.add(seed);
                IO.println("Seed " + seed + " failed. Replay it with ./run soak simulated --seeds 1 --seed " + seed
                        + "\n" + e.getCause());
                if (failed.size() <= FAILURES_SHOWN) {
                    e.printStackTrace();
                }
            }
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        IO.println("%d schedules from seed %d in %.0f s (%.1f a second). Failed: %s"
                .formatted(count, first, seconds, count / seconds, failed.isEmpty() ? "none" : failed));
        System.exit(failed.isEmpty() ? 0 : 1);
    }
}
