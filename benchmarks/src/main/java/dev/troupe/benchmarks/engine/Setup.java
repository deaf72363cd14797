package dev.troupe.benchmarks.engine;

import java.util.Locale;

/** The ways to start an {@link Engine}. Troupe has one, its defaults. */
public enum Setup {
    TROUPE,
    PEKKO_DEFAULT,
    /** One thread per core, and {@code throughput = 5}. */
    PEKKO_T5,
    /** One thread per core, and {@code throughput = 100}. */
    PEKKO_T100,
    /** The virtual-thread dispatcher, for handlers that block. */
    PEKKO_VIRTUAL;

    /** Starts a system. */
    public Engine start() {
        return this == TROUPE ? TroupeEngine.withDefaults() : PekkoEngine.withDispatcher(dispatcher());
    }

    /** Returns the settings of Pekko's default dispatcher. */
    public String dispatcher() {
        return switch (this) {
            case TROUPE, PEKKO_DEFAULT -> "";
            case PEKKO_T5 -> tuned(5);
            case PEKKO_T100 -> tuned(100);
            case PEKKO_VIRTUAL -> "executor = virtual-thread-executor";
        };
    }

    /** Returns the contender's name. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static String tuned(int throughput) {
        int cores = Runtime.getRuntime().availableProcessors();
        return "throughput = %s, fork-join-executor { parallelism-min = %s, parallelism-max = %s }"
                .formatted(throughput, cores, cores);
    }
}
