package dev.troupe;

import java.time.Duration;
import java.util.Objects;

/**
 * Decides what happens to an actor that crashed (<a href="{@docRoot}/index.html#G8">G8</a>). It runs on that actor's
 * thread, and may be shared by many actors, so it should keep no state: the {@link Failure} has the history. If it
 * throws, the actor stops.
 *
 * <p>It governs the actor whose {@link Props} carry it, not that actor's children.
 *
 * {@snippet :
 * Backoff backoff = Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(10));
 * Supervisor limited = Supervisor.restart(5, Duration.ofMinutes(1), backoff);
 * Supervisor lenient = failure ->
 *         failure.cause() instanceof IllegalArgumentException ? Decision.resume() : limited.decide(failure);
 * }
 */
@FunctionalInterface
public interface Supervisor {
    /** Decides on one crash. */
    Decision decide(Failure failure);

    /**
     * Returns the default. It always restarts: at once the first time, and while the actor keeps failing without
     * handling a message in between, after a delay that doubles from 1 ms to 1 s.
     */
    static Supervisor standard() {
        return StandardSupervisor.INSTANCE;
    }

    /**
     * Restarts up to {@code maxRestarts} times within any stretch of {@code within}, and past that stops the actor.
     *
     * @param backoff gets the number of failures in that stretch as its attempt
     * @throws IllegalArgumentException if {@code maxRestarts} is negative or {@code within} is not positive
     */
    static Supervisor restart(int maxRestarts, Duration within, Backoff backoff) {
        Objects.requireNonNull(backoff, "The backoff is null");
        if (maxRestarts < 0 || !within.isPositive()) {
            throw new IllegalArgumentException("A restart limit needs maxRestarts >= 0 and a positive window, but got "
                    + maxRestarts + " within " + within);
        }
        return failure -> {
            long failures = failure.countWithin(within);
            return failures > maxRestarts
                    ? Decision.stop()
                    : Decision.restart(backoff.delay((int) failures, failure.chance()));
        };
    }
}
