package dev.troupe.testkit.cluster;

import dev.troupe.testkit.Simulation;
import java.util.ArrayList;
import java.util.List;

/** {@code ./run soak simulated}: runs the cluster's schedules with many seeds, and goes on after one that fails. */
final class SimulatedSoak {
    private static final int FAILURES_SHOWN = 3;

    private SimulatedSoak() {}

    /** Most seeds go to the ledgers alone, which take a fraction of the time. A seed always runs the same scenario. */
    static void schedule(Simulation simulation) throws Exception {
        switch (Math.floorMod(simulation.seed(), 25)) {
            case 0 -> ShopSchedule.underMoves(simulation);
            case 1 -> ReleaseSchedule.rollForward(simulation, false);
            case 2 -> ReleaseSchedule.rollForward(simulation, true);
            case 3 -> ReleaseSchedule.rollBack(simulation);
            case 4, 5, 6 -> ShopSchedule.underFaults(simulation);
            default -> LedgerSchedule.underFaults(simulation);
        }
    }

    private static long option(List<String> arguments, String name, long otherwise) {
        int at = arguments.indexOf(name);
        if (at >= 0 && (at + 1 == arguments.size() || !arguments.get(at + 1).matches("[1-9][0-9]{0,14}"))) {
            exitWithUsage();
        }
        return at < 0 ? otherwise : Long.parseLong(arguments.get(at + 1));
    }

    private static void exitWithUsage() {
        System.err.println("Usage: ./run soak simulated [--seeds N] [--seed S], where N and S are positive numbers");
        System.exit(2);
    }

    /** Takes {@code --seeds}, how many, and {@code --seed}, the first of them. */
    public static void main(String[] arguments) {
        List<String> options = List.of(arguments);
        for (int i = 0; i < options.size(); i += 2) {
            if (!options.get(i).matches("--seeds?")) {
                exitWithUsage();
            }
        }
        long count = option(options, "--seeds", 1_000);
        long first = option(options, "--seed", 1);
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
