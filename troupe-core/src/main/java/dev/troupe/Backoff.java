package dev.troupe;

import java.time.Duration;
import java.util.Objects;

/** How long to wait before trying again. */
@FunctionalInterface
public interface Backoff {
    /**
     * Returns the wait before a retry.
     *
     * @param attempt 1 for the first retry
     * @param chance a random number in [0, 1) for jitter; the runtime supplies it, so that a simulation can replay it
     */
    Duration delay(int attempt, double chance);

    /** Never waits. */
    static Backoff none() {
        return (_, _) -> Duration.ZERO;
    }

    /**
     * Doubles from {@code first} up to {@code max}. Jitter lengthens a delay by up to a fifth, and at the cap shortens
     * it by as much, so no delay is outside the two bounds.
     *
     * @throws IllegalArgumentException unless {@code 0 < first <= max}
     */
    static Backoff exponential(Duration first, Duration max) {
        Objects.requireNonNull(first, "first");
        Objects.requireNonNull(max, "max");
        if (!first.isPositive() || max.compareTo(first) < 0) {
            throw new IllegalArgumentException("A backoff needs 0 < first <= max, but got " + first + " and " + max);
        }
        double firstNanos = first.getSeconds() * 1e9 + first.getNano();
        double maxNanos = max.getSeconds() * 1e9 + max.getNano();
        return (attempt, chance) -> {
            double base = Math.min(Math.scalb(firstNanos, attempt - 1), maxNanos / 1.2);
            return Duration.ofNanos((long) Math.clamp(base * (1 + chance / 5), firstNanos, maxNanos));
        };
    }
}
