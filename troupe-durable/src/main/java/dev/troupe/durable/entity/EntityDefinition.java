package dev.troupe.durable.entity;

import dev.troupe.Backoff;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.codec.Codec;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The inside of an {@link EntityType}. From here on, messages, events and state are plain objects. */
public final class EntityDefinition {
    private static final VarHandle INSIDE = Insides.field(EntityType.class, "definition", EntityDefinition.class);
    private static final int SNAPSHOT_BYTES = 64 << 20;

    /** The settings, which {@link EntityType} documents. Only {@link #with} changes them, and only in a fresh copy. */
    public static final class Tuning implements Cloneable {
        public int snapshotEvents = 1000;
        public Duration snapshotPeriod = Duration.ofMinutes(1);
        public int snapshotVersion = 1;
        public Duration idle = Duration.ofMinutes(2);
        public int maxLive = 100_000;
        public Duration retention = Duration.ofDays(7);
        public int attempts = 5;
        public Backoff backoff = Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(2));

        @Nullable
        VerifyExtension audit;

        private Tuning() {}

        private Tuning copy() {
            try {
                return (Tuning) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    /** How a type's values are stored. */
    public record Codecs(Codec<Object> messages, Codec<Object> events, Codec<Object> state) {}

    private final String name;
    private final Class<?> messages;
    private final Class<?> events;
    private final Class<?> state;
    private final Supplier<? extends DurableActor<?, ?, ?>> factory;
    private final Tuning tuning;
    private volatile @Nullable Codecs codecs;

    /** Describes a type with the default settings. */
    public EntityDefinition(
            String name,
            Class<?> messages,
            Class<?> events,
            Class<?> state,
            Supplier<? extends DurableActor<?, ?, ?>> factory) {
        this.name = name;
        this.messages = messages;
        this.events = events;
        this.state = state;
        this.factory = factory;
        tuning = new Tuning();
    }

    private EntityDefinition(EntityDefinition original, Consumer<Tuning> change) {
        name = original.name;
        messages = original.messages;
        events = original.events;
        state = original.state;
        factory = original.factory;
        tuning = original.tuning.copy();
        change.accept(tuning);
    }

    /** Returns the inside of a type. */
    public static EntityDefinition of(EntityType<?> type) {
        return (EntityDefinition) INSIDE.get(Objects.requireNonNull(type, "The entity type is null"));
    }

    /** Returns a copy of a type that {@link Verifier} checks further. */
    @SuppressWarnings("unchecked") // the copy has the same messages
    public static <T> EntityType<T> audited(EntityType<T> type, VerifyExtension audit) {
        return Insides.wrap(EntityType.class, of(type).with(tuning -> tuning.audit = audit));
    }

    /** Returns a copy with other settings. */
    public EntityDefinition with(Consumer<Tuning> change) {
        return new EntityDefinition(this, change);
    }

    /** Returns the type's name. */
    public String name() {
        return name;
    }

    /** Throws {@link IllegalArgumentException} unless all of its events are of a class. */
    public void checkEvents(Class<?> wanted) {
        if (!wanted.isAssignableFrom(events)) {
            throw new IllegalArgumentException(
                    "The events of " + name + " are " + events.getName() + ", not " + wanted.getName());
        }
    }

    /** Returns the codecs, or throws {@link IllegalArgumentException} if a class cannot be stored (D8). */
    @SuppressWarnings("unchecked") // the public API admits only values of these classes
    public Codecs codecs() {
        Codecs known = codecs;
        if (known == null) {
            known = new Codecs(
                    Codec.forMessages((Class<Object>) messages),
                    Codec.forData((Class<Object>) events, DurablePid.class),
                    Codec.forData((Class<Object>) state, DurablePid.class).maxBytes(SNAPSHOT_BYTES));
            codecs = known;
        }
        return known;
    }

    Tuning tuning() {
        return tuning;
    }

    @SuppressWarnings("unchecked") // as above
    DurableActor<Object, Object, Object> newActor() {
        return (DurableActor<Object, Object, Object>)
                Objects.requireNonNull(factory.get(), "The factory returned null");
    }
}
