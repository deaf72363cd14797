package dev.troupe;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A crash, with the actor's history. It does not change. Times come from the system's clock and never go backwards. */
public interface Failure {
    /** Returns what was thrown. */
    Throwable cause();

    /** Returns how often the actor has been restarted so far. */
    long restarts();

    /** Returns how many failures, this one included, there have been since the actor last handled a message. */
    int inARow();

    /** Returns the times of up to 128 of the latest failures, oldest first, ending with this one. */
    List<Instant> recent();

    /**
     * Returns how many failures, this one included, are younger than {@code window}. It is exact up to 128. The history
     * is bounded, so a larger count may be short by up to 2%.
     */
    long countWithin(Duration window);

    /** Returns the time of this failure. */
    Instant now();

    /** Returns a random number in [0, 1) for {@link Backoff#delay}. */
    double chance();
}
