package dev.troupe.testkit;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Chooses faults for a simulated cluster, and their moments, by the seed. Only the thread that has the baton. */
final class RandomFaults {
    /** A fault lasts up to one of these: less than a heartbeat, about a heartbeat, or longer than the default lease. */
    private static final long[] LONGEST_MILLIS = {50, 2_000, 12_000};

    private static final long LONGEST_DELAY_MILLIS = 1_000;
    private static final long LONGEST_UNNOTICED_PAUSE_MILLIS = 4_000;
    private static final long LONGEST_SKEW_MILLIS = 60_000;

    private enum Kind {
        KILL,
        RESTART,
        PAUSE,
        CUT_LINK,
        ISOLATE,
        DELAY_LINK,
        LOSE_DATABASE,
        OUTAGE,
        LOSE_COMMIT_ANSWER,
        DECLARE_DEAD,
        DECLARE_DEAD_WHILE_PAUSED,
        DECLARE_DEAD_IN_COMMIT,
        SKEW_CLOCK,
        SKEW_DATABASE_CLOCK
    }

    private final ClusterWorld world;
    private final SimulatedCluster<?> cluster;
    private final RandomGenerator random;
    private Runnable callOff = () -> {};
    private int restarts; // that are under way

    RandomFaults(ClusterWorld world, SimulatedCluster<?> cluster) {
        this.world = world;
        this.cluster = cluster;
        this.random = new SplittableRandom(world.random.nextLong());
    }

    /** Replaces the faults that are still to come. */
    void plan(int count, int meanSteps) {
        callOff.run();
        if (count > 0) {
            callOff = world.simulation.baton.afterSteps(1 + (long) (random.nextExponential() * meanSteps), () -> {
                plan(count - 1, meanSteps);
                inject();
            });
        }
    }

    boolean isRestarting() {
        return restarts > 0;
    }

    private void inject() {
        List<? extends SimulatedNode<?>> nodes = cluster.nodes();
        int index = random.nextInt(nodes.size());
        SimulatedNode<?> node = nodes.get(index);
        SimulatedNode<?> other = nodes.get((index + 1 + random.nextInt(Math.max(1, nodes.size() - 1))) % nodes.size());
        Duration time = Duration.ofMillis(1 + random.nextLong(LONGEST_MILLIS[random.nextInt(LONGEST_MILLIS.length)]));
        switch (Kind.values()[random.nextInt(Kind.values().length)]) {
            case KILL -> node.kill(time);
            case RESTART -> restart(node);
            case PAUSE -> node.pause(time);
            case CUT_LINK -> node.cutLink(other, time);
            case ISOLATE -> {
                nodes.stream().filter(each -> !each.equals(node)).forEach(each -> node.cutLink(each, time));
                node.loseDatabase(time);
            }
            case DELAY_LINK -> node.delayLink(other, Duration.ofMillis(random.nextLong(LONGEST_DELAY_MILLIS)), time);
            case LOSE_DATABASE -> node.loseDatabase(time);
            case OUTAGE -> cluster.loseDatabase(time);
            case LOSE_COMMIT_ANSWER -> node.loseCommitAnswer();
            case DECLARE_DEAD -> node.declareDead();
            case DECLARE_DEAD_WHILE_PAUSED -> declareDeadWhilePaused(node);
            case DECLARE_DEAD_IN_COMMIT -> node.beforeNextCommit(() -> declareDeadWhilePaused(node));
            case SKEW_CLOCK -> node.skewClock(skew());
            case SKEW_DATABASE_CLOCK -> cluster.skewDatabaseClock(skew());
        }
    }

    /** It wakes in the middle of its work, with a lease that still seems to run. */
    private void declareDeadWhilePaused(SimulatedNode<?> node) {
        node.pause(Duration.ofMillis(random.nextLong(LONGEST_UNNOTICED_PAUSE_MILLIS)));
        node.declareDead();
    }

    private void restart(SimulatedNode<?> node) {
        if (node.isUp()) {
            restarts++;
            world.simulation.baton.fork(world.simulation.baton.home(), "the restart of " + node, () -> {
                if (node.isUp()) { // not if the test has stopped it meanwhile
                    node.restart();
                }
                world.simulation.processesChanged();
                return --restarts;
            });
        }
    }

    private Duration skew() {
        return Duration.ofMillis(random.nextLong(-LONGEST_SKEW_MILLIS, LONGEST_SKEW_MILLIS));
    }
}
