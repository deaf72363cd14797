package dev.troupe.workflow;

import static java.util.Objects.requireNonNull;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.spi.Address;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a {@link Limiter}: any of a concurrency, a rate and a concurrency for each key. Immutable: each setter
 * returns a copy, and refuses a number that is not positive with {@link IllegalArgumentException}.
 *
 * {@snippet :
 * Limit bank = Limit.named("bank").concurrent(20).rate(100, Duration.ofSeconds(1)).concurrentPerKey(1);
 * }
 */
public final class Limit {
    private static final Duration MIN_WINDOW = Duration.ofMillis(1);
    private static final Duration MAX_WINDOW = Duration.ofDays(366);

    /** At most so many starts in any window of this length. */
    public record Rate(int starts, Duration window) {}

    private final String name;
    private final OptionalInt concurrent;
    private final Optional<Rate> rate;
    private final OptionalInt concurrentPerKey;

    private Limit(String name, OptionalInt concurrent, Optional<Rate> rate, OptionalInt concurrentPerKey) {
        this.name = name;
        this.concurrent = concurrent;
        this.rate = rate;
        this.concurrentPerKey = concurrentPerKey;
    }

    /**
     * Returns a limit with no rule yet.
     *
     * @param name 1 to 255 characters; all that use a name on one store share its permits
     */
    public static Limit named(String name) {
        return new Limit(
                Address.check(name, "limit's name"), OptionalInt.empty(), Optional.empty(), OptionalInt.empty());
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Sets how many may run at once. */
    public Limit concurrent(int permits) {
        return new Limit(name, OptionalInt.of(positive(permits, "concurrency")), rate, concurrentPerKey);
    }

    /** Returns how many may run at once, if that is limited. */
    public OptionalInt concurrent() {
        return concurrent;
    }

    /** Sets how many may start in any window of a length, which is from a millisecond to a year. */
    public Limit rate(int starts, Duration window) {
        if (requireNonNull(window, "The window is null").compareTo(MIN_WINDOW) < 0
                || window.compareTo(MAX_WINDOW) > 0) {
            throw new IllegalArgumentException(
                    "The window of " + Paths.quote(name) + " must be from a millisecond to a year, but got " + window);
        }
        return new Limit(name, concurrent, Optional.of(new Rate(positive(starts, "rate"), window)), concurrentPerKey);
    }

    /** Returns the rate, if it has one. */
    public Optional<Rate> rate() {
        return rate;
    }

    /** Sets how many with the same key may run at once. It does not apply to work that has no key. */
    public Limit concurrentPerKey(int permits) {
        return new Limit(name, concurrent, rate, OptionalInt.of(positive(permits, "concurrency per key")));
    }

    /** Returns how many with the same key may run at once, if that is limited. */
    public OptionalInt concurrentPerKey() {
        return concurrentPerKey;
    }

    private int positive(int number, String what) {
        if (number < 1) {
            throw new IllegalArgumentException(
                    "The " + what + " of " + Paths.quote(name) + " must be positive, but got " + number);
        }
        return number;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Limit limit
                && name.equals(limit.name)
                && concurrent.equals(limit.concurrent)
                && rate.equals(limit.rate)
                && concurrentPerKey.equals(limit.concurrentPerKey);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, concurrent, rate, concurrentPerKey);
    }

    /** Returns the name and the rules, such as {@code bank: 20 at once, 100 per PT1S}. */
    @Override
    public String toString() {
        var rules = new StringJoiner(", ").setEmptyValue("no rule");
        concurrent.ifPresent(permits -> rules.add(permits + " at once"));
        rate.ifPresent(most -> rules.add(most.starts() + " per " + most.window()));
        concurrentPerKey.ifPresent(permits -> rules.add(permits + " at once per key"));
        return name + ": " + rules;
    }
}
