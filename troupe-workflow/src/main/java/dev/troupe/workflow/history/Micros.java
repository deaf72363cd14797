package dev.troupe.workflow.history;

import dev.troupe.core.spi.mail.Target;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Times as they are stored: microseconds since the epoch. */
public final class Micros {
    private Micros() {}

    /** Returns a time, rounded down. */
    public static long of(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    /** Returns a duration, rounded up and cut to 292 years, or throws if it is negative. */
    public static long of(Duration duration, String what) {
        return Math.ceilDiv(Target.nanos(duration, what), 1000);
    }

    /** Returns the instant. */
    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    static Optional<Instant> optional(long micros) {
        return micros == History.NEVER ? Optional.empty() : Optional.of(instant(micros));
    }
}
