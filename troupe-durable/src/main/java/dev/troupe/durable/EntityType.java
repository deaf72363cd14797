package dev.troupe.durable;

import dev.troupe.Backoff;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.entity.EntityDefinition;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * A kind of durable actor, and its settings. Immutable: each setter returns a copy, and refuses a number or a duration
 * that is not positive with {@link IllegalArgumentException}.
 *
 * @param <T> the messages
 */
public final class EntityType<T> {
    private static final int MAX_NAME_LENGTH = 100; // with an id and a key, it must fit an index entry of PostgreSQL

    private final EntityDefinition definition; // sibling modules reach it through Definition.of

    private EntityType(EntityDefinition definition) {
        this.definition = definition;
    }

    /**
     * Describes a type. Its classes are checked when it is registered with {@link Durable#entities} (D8).
     *
     * @param name what its data is stored under, so it must never change; it follows the rule for actors' names,
     *     with at most 100 characters
     * @param factory makes a new instance each time that an entity is loaded
     */
    public static <T, E, S> EntityType<T> of(
            String name,
            Class<T> messages,
            Class<E> events,
            Class<S> state,
            Supplier<? extends DurableActor<T, E, S>> factory) {
        if (Paths.checkName(name).length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "The name " + Paths.quote(name) + " has more than " + MAX_NAME_LENGTH + " characters");
        }
        return new EntityType<>(new EntityDefinition(
                name,
                Objects.requireNonNull(messages, "The message class is null"),
                Objects.requireNonNull(events, "The event class is null"),
                Objects.requireNonNull(state, "The state class is null"),
                Objects.requireNonNull(factory, "The factory is null")));
    }

    /** Returns the name. */
    public String name() {
        return definition.name();
    }

    /** Sets after how many events a snapshot is taken: 1,000 by default. */
    public EntityType<T> snapshotEvery(int events) {
        positive(events, "snapshotEvery");
        return new EntityType<>(definition.with(tuning -> tuning.snapshotEvents = events));
    }

    /** Sets how long a live entity's events may go without a snapshot: a minute by default. It is checked every 5 s. */
    public EntityType<T> snapshotEvery(Duration period) {
        positive(period, "snapshotEvery");
        return new EntityType<>(definition.with(tuning -> tuning.snapshotPeriod = period));
    }

    /**
     * Sets the version of snapshots, which is 1 by default. Raise it when {@code apply} or {@code initial} changes its
     * meaning, and every entity is rebuilt from its events. A change to the state's records needs no new version.
     */
    public EntityType<T> snapshotVersion(int version) {
        positive(version, "snapshotVersion");
        return new EntityType<>(definition.with(tuning -> tuning.snapshotVersion = version));
    }

    /** Sets how long an idle entity stays in memory: two minutes by default. A stored timer does not keep it there. */
    public EntityType<T> passivateAfter(Duration idle) {
        positive(idle, "passivateAfter");
        return new EntityType<>(definition.with(tuning -> tuning.idle = idle));
    }

    /**
     * Sets how many entities of this type may be in memory: 100,000 by default. At the cap, those that have been idle
     * longest make way. If none is idle, asks to other entities wait, as at a full mailbox.
     */
    public EntityType<T> maxLive(int entities) {
        positive(entities, "maxLive");
        return new EntityType<>(definition.with(tuning -> tuning.maxLive = entities));
    }

    /** Sets how long a message id and its reply are remembered (D4): 7 days by default. */
    public EntityType<T> rememberIds(Duration retention) {
        positive(retention, "rememberIds");
        return new EntityType<>(definition.with(tuning -> tuning.retention = retention));
    }

    /**
     * Sets how often a stored message or timer may crash its actor before it becomes a stored dead letter, and the waits
     * in between (D5). By default there are five attempts, and the wait doubles from 100 ms.
     */
    public EntityType<T> retry(int attempts, Backoff backoff) {
        positive(attempts, "attempts");
        Objects.requireNonNull(backoff, "The backoff is null");
        return new EntityType<>(definition.with(tuning -> {
            tuning.attempts = attempts;
            tuning.backoff = backoff;
        }));
    }

    @Override
    public String toString() {
        return "EntityType[" + name() + "]";
    }

    private static void positive(int value, String setting) {
        if (value < 1) {
            throw new IllegalArgumentException(setting + " must be positive, but got " + value);
        }
    }

    private static void positive(Duration value, String setting) {
        if (!value.isPositive()) {
            throw new IllegalArgumentException(setting + " must be positive, but got " + value);
        }
    }
}
