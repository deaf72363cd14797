package dev.troupe.inspector.watch;

/** Spaces out repeated work whose cost grows with the system, such as a visit to every actor. */
public final class Pacing {
    private static final long LONGEST_REST_NANOS = 20_000_000_000L;

    private Pacing() {}

    /** Returns how long to wait after work that took this long, so that it uses about 2% of one core. */
    public static long restAfter(long tookNanos) {
        return Math.min(50 * tookNanos, LONGEST_REST_NANOS);
    }
}
