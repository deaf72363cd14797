package dev.troupe.durable.type;

import static java.util.Objects.requireNonNull;

import dev.troupe.Backoff;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.StateActor;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.EntityBehavior;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every {@link EntityType}. From here on, messages, events and state are plain objects. */
public final class EntityDefinition extends EntityType<Object> {
    /** The largest snapshot. */
    public static final int SNAPSHOT_BYTES = 64 << 20;

    private static final int MAX_NAME_LENGTH = 100; // with an id and a key, it must fit an index entry of PostgreSQL

    /**
     * How a type's values are stored.
     *
     * @param snapshotVersion changes with the state's records, and with what the stored events read as
     */
    public record Codecs(Codec<Object> messages, Codec<Object> events, Codec<Object> state, long snapshotVersion) {}

    private record Code(
            Class<?> messages,
            Class<?> events,
            Class<?> state,
            Supplier<? extends EntityBehavior<?, ?, ?>> factory,
            EntityBehavior.TypeExtension extension,
            boolean storesState) {}

    private final String name;
    private final Code code;
    private final EntitySettings settings;
    private volatile @Nullable Codecs codecs;

    private EntityDefinition(String name, Code code, EntitySettings settings) {
        this.name = name;
        this.code = code;
        this.settings = settings;
    }

    /** Describes a type with the default settings. */
    @SuppressWarnings("unchecked") // the public API admits only messages of this class
    public static <T, E, S> EntityType<T> create(
            String name,
            Class<T> messages,
            Class<E> events,
            Class<S> state,
            Supplier<? extends EntityBehavior<T, E, S>> factory,
            EntityBehavior.TypeExtension extension) {
        var code = new Code(
                requireNonNull(messages, "The message class is null"),
                requireNonNull(events, "The event class is null"),
                requireNonNull(state, "The state class is null"),
                factory,
                extension,
                false);
        return (EntityType<T>) new EntityDefinition(checkName(name), code, new EntitySettings());
    }

    /** Describes a type of state actors with the default settings. */
    @SuppressWarnings("unchecked") // as above
    public static <T, S> EntityType<T> createOfState(
            String name, Class<T> messages, Class<S> state, Supplier<? extends StateActor<T, S>> factory) {
        requireNonNull(factory, "The factory is null");
        var code = new Code(
                requireNonNull(messages, "The message class is null"),
                requireNonNull(state, "The state class is null"),
                state,
                () -> new StateBehavior<>(factory.get()),
                new EntityBehavior.TypeExtension() {},
                true);
        return (EntityType<T>) new EntityDefinition(checkName(name), code, new EntitySettings());
    }

    private static String checkName(String name) {
        if (Paths.checkName(name).length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "The name " + Paths.quote(name) + " has more than " + MAX_NAME_LENGTH + " characters");
        }
        return name;
    }

    /** Returns a type as what it is. */
    public static EntityDefinition of(EntityType<?> type) {
        if (requireNonNull(type, "The entity type is null") instanceof EntityDefinition definition) {
            return definition;
        }
        throw new IllegalArgumentException("An entity type must come from EntityType.of, but got " + type);
    }

    @Override
    public String name() {
        return name;
    }

    /** Returns the settings. Do not change them. */
    public EntitySettings settings() {
        return settings;
    }

    /** Returns whether the journal keeps only the latest state, as each entity's one event. */
    public boolean storesState() {
        return code.storesState();
    }

    /** Returns the indexes. */
    public List<IndexDefinition> indexes() {
        return settings.indexes;
    }

    /** Returns the names of the indexes. */
    public List<String> indexNames() {
        return indexes().stream().map(IndexDefinition::name).toList();
    }

    /** Returns what a sibling module has added. */
    public EntityBehavior.TypeExtension extension() {
        return code.extension();
    }

    /** Returns the codec of the events, or throws {@link IllegalArgumentException} unless all of them are of a class. */
    public Codec<Object> eventsAs(Class<?> wanted) {
        if (!wanted.isAssignableFrom(code.events())) {
            throw new IllegalArgumentException(
                    "The events of " + name + " are " + code.events().getName() + ", not " + wanted.getName());
        }
        return codecs().events();
    }

    /** Returns the codecs, or throws {@link IllegalArgumentException} if a class cannot be stored (D8). */
    @SuppressWarnings("unchecked") // the public API admits only values of these classes
    public Codecs codecs() {
        Codecs known = codecs;
        if (known == null) {
            Codec<Object> messages = Codec.forMessages((Class<Object>) code.messages());
            Codec<Object> events = Codec.forData((Class<Object>) code.events(), DurablePid.class);
            Codec<Object> state = Codec.forData((Class<Object>) code.state(), DurablePid.class)
                    .maxBytes(SNAPSHOT_BYTES);
            long version = 31 * state.fingerprint() + settings.snapshotVersion + events.meaning();
            known = new Codecs(messages, events, state, version);
            codecs = known;
        }
        return known;
    }

    /** Makes an instance. It runs user code. */
    @SuppressWarnings("unchecked") // as above
    public EntityBehavior<Object, Object, Object> newBehavior() {
        return (EntityBehavior<Object, Object, Object>) code.factory().get();
    }

    @Override
    @SuppressWarnings("unchecked") // the class is checked; a primitive one cannot cast
    public <S> EntityType<Object> index(String index, Class<S> state, Function<S, @Nullable String> key) {
        requireNonNull(key, "The key function is null");
        if (!state.isAssignableFrom(code.state())) {
            throw new IllegalArgumentException(
                    "The state of " + name + " is " + code.state().getName() + ", not " + state.getName());
        } else if (indexNames().contains(checkName(index))) {
            throw new IllegalArgumentException(name + " has an index " + index + " already");
        }
        var added = new IndexDefinition(index, value -> key.apply((S) value));
        return with(changed -> changed.indexes =
                Stream.concat(indexes().stream(), Stream.of(added)).toList());
    }

    @Override
    public EntityType<Object> snapshotEvery(int events) {
        positive(events, "snapshotEvery");
        return with(changed -> changed.snapshotEvents = events);
    }

    @Override
    public EntityType<Object> snapshotEvery(Duration period) {
        positive(period, "snapshotEvery");
        return with(changed -> changed.snapshotPeriod = period);
    }

    @Override
    public EntityType<Object> snapshotVersion(int version) {
        positive(version, "snapshotVersion");
        return with(changed -> changed.snapshotVersion = version);
    }

    @Override
    public EntityType<Object> passivateAfter(Duration idle) {
        positive(idle, "passivateAfter");
        return with(changed -> changed.idle = idle);
    }

    @Override
    public EntityType<Object> maxLive(int entities) {
        positive(entities, "maxLive");
        return with(changed -> changed.maxLive = entities);
    }

    @Override
    public EntityType<Object> rememberIds(Duration retention) {
        positive(retention, "rememberIds");
        return with(changed -> changed.rememberIds = retention);
    }

    @Override
    public EntityType<Object> retry(int attempts, Backoff backoff) {
        positive(attempts, "attempts");
        requireNonNull(backoff, "The backoff is null");
        return with(changed -> {
            changed.attempts = attempts;
            changed.backoff = backoff;
        });
    }

    @Override
    public String toString() {
        return "EntityType[" + name + "]";
    }

    private EntityDefinition with(Consumer<EntitySettings> change) {
        return new EntityDefinition(name, code, settings.with(change));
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
