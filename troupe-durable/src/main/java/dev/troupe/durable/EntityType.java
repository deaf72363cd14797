package dev.troupe.durable;

import dev.troupe.Backoff;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.type.ActorBehavior;
import dev.troupe.durable.type.EntityDefinition;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A kind of durable actor, and its settings. Keep it in a constant, and register it with {@link Durable#entities}.
 *
 * <!-- given: record Twin(String status) {} record Report(String status) {} Supplier<StateActor<Report, Twin>> factory; -->
 * {@snippet :
 * EntityType<Report> type = EntityType.ofState("device", Report.class, Twin.class, factory)
 *         .index("status", Twin.class, Twin::status)
 *         .passivateAfter(Duration.ofMinutes(10));
 * }
 *
 * <p>It is immutable. Each setter returns a copy, and refuses a number or a duration that is not positive with {@link
 * IllegalArgumentException}.
 *
 * @param <T> the messages
 */
public abstract class EntityType<T> {
    /** For Troupe's own use. Applications call {@link #of}. */
    protected EntityType() {}

    /**
     * Describes a type of event-sourced actors. Its classes are checked when it is registered with {@link
     * Durable#entities} (<a href="{@docRoot}/index.html#D8">D8</a>).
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
        Objects.requireNonNull(factory, "The factory is null");
        return EntityDefinition.create(
                name,
                messages,
                events,
                state,
                () -> new ActorBehavior<>(factory.get()),
                new EntityBehavior.TypeExtension() {});
    }

    /**
     * Describes a type of state actors, which store only their latest state. The settings for snapshots do not apply.
     *
     * @param name as for {@link #of}
     * @param factory makes a new instance each time that an entity is loaded
     */
    public static <T, S> EntityType<T> ofState(
            String name, Class<T> messages, Class<S> state, Supplier<? extends StateActor<T, S>> factory) {
        return EntityDefinition.createOfState(name, messages, state, factory);
    }

    /**
     * Adds an index, by which {@link DurableEntities#find} looks entities up
     * (<a href="{@docRoot}/index.html#D12">D12</a>). If the type has entities already, the index fills in the
     * background.
     *
     * @param name follows the rule for the type's name. A key function that changes its meaning needs a new name.
     * @param state the type's state class
     * @param key gives at most 255 characters, or null to leave the entity out. It must depend on the state alone.
     * @throws IllegalArgumentException if the name is malformed or taken, or the class is not that of the state
     */
    public abstract <S> EntityType<T> index(String name, Class<S> state, Function<S, @Nullable String> key);

    /** Returns the name. */
    public abstract String name();

    /** Sets after how many events a snapshot is taken: 1,000 by default. */
    public abstract EntityType<T> snapshotEvery(int events);

    /** Sets how long a live entity's events may go without a snapshot: a minute by default. It is checked every 5 s. */
    public abstract EntityType<T> snapshotEvery(Duration period);

    /**
     * Sets the version of snapshots, which is 1 by default. Raise it when {@code apply} or {@code initial} changes its
     * meaning, and every entity is rebuilt from its events. A changed state record, event version or upcaster needs no
     * new one.
     */
    public abstract EntityType<T> snapshotVersion(int version);

    /** Sets how long an idle entity stays in memory: two minutes by default. A stored timer does not keep it there. */
    public abstract EntityType<T> passivateAfter(Duration idle);

    /**
     * Sets how many entities of this type may be in memory: 100,000 by default. At the cap, those that have been idle
     * longest make way. If none is idle, asks to other entities wait, as at a full mailbox.
     */
    public abstract EntityType<T> maxLive(int entities);

    /**
     * Sets how long a message id and its reply are remembered (<a href="{@docRoot}/index.html#D4">D4</a>): 7 days by
     * default.
     */
    public abstract EntityType<T> rememberIds(Duration retention);

    /**
     * Sets how often a stored message or timer may crash its actor before it becomes a stored dead letter, and the
     * waits in between (<a href="{@docRoot}/index.html#D5">D5</a>). By default there are five attempts, and the wait
     * doubles from 100 ms.
     */
    public abstract EntityType<T> retry(int attempts, Backoff backoff);
}
