package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.Overflow;
import dev.troupe.Props;
import dev.troupe.Supervisor;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * The inside of {@link Props}, which its public API does not show.
 *
 * @param factory makes the instances
 * @param capacity how many messages may wait
 * @param overflow what a sender meets when that many do
 * @param supervisor who decides on a crash
 * @param idleNanos the idle time before passivation, or 0 for never
 * @param platformThread whether the actor has a thread of its own
 * @param <T> the messages
 */
public record PropsDefinition<T>(
        Supplier<? extends Actor<T>> factory,
        int capacity,
        Overflow overflow,
        Supervisor supervisor,
        long idleNanos,
        boolean platformThread) {

    /** Refuses nulls. */
    public PropsDefinition {
        Objects.requireNonNull(factory, "The factory is null");
        Objects.requireNonNull(overflow, "The overflow policy is null");
        Objects.requireNonNull(supervisor, "The supervisor is null");
    }

    static <T> PropsDefinition<T> of(Props<T> props) {
        return ApiAccess.get().definition(Objects.requireNonNull(props, "The props are null"));
    }
}
