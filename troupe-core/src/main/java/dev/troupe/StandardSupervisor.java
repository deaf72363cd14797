package dev.troupe;

import java.time.Duration;

/** See {@link Supervisor#standard}. */
enum StandardSupervisor implements Supervisor {
    INSTANCE;

    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(1), Duration.ofSeconds(1));

    @Override
    public Decision decide(Failure failure) {
        return failure.inARow() == 1
                ? Decision.restart()
                : Decision.restart(BACKOFF.delay(failure.inARow() - 1, failure.chance()));
    }
}
