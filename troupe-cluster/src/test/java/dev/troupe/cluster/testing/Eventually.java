package dev.troupe.cluster.testing;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How the tests wait and choose. */
public final class Eventually {
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private Eventually() {}

    public static ConditionFactory eventually() {
        return Awaitility.await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(5));
    }

    /** Returns {@code -Dseed}, or a fresh seed, and prints it. */
    public static long seed() {
        long seed = Long.getLong("seed", ThreadLocalRandom.current().nextLong());
        System.out.println("Seed: " + seed);
        return seed;
    }
}
