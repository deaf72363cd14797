package dev.troupe.workflow.history;

import dev.troupe.core.spi.mail.Target;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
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

    /** Returns the length of a wait, which is 0 if it is negative. */
    public static long ofWait(Duration duration) {
        return Objects.requireNonNull(duration, "The duration is null").isNegative() ? 0 : of(duration, "duration");
    }

    /** Returns the end of a wait, rounded up. A time before 1970 or after 2262 becomes the nearer of those. */
    public static long ofWait(Instant end) {
        return ofWait(Duration.between(Instant.EPOCH, Objects.requireNonNull(end, "The time is null")));
    }

    /** Returns the instant. */
    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    static Optional<Instant> optional(long micros) {
        return micros == History.NEVER ? Optional.empty() : Optional.of(instant(micros));
    }
}
