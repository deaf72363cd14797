package dev.troupe.durable.type;

import dev.troupe.Backoff;
import dev.troupe.durable.EntityType;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The settings of a type, which {@link EntityType} documents. Only a fresh copy is ever changed. */
public final class EntitySettings implements Cloneable {
    public int snapshotEvents = 1000;
    public Duration snapshotPeriod = Duration.ofMinutes(1);
    public int snapshotVersion = 1;
    public Duration idle = Duration.ofMinutes(2);
    public int maxLive = 100_000;
    public Duration rememberIds = Duration.ofDays(7);
    public int attempts = 5;
    public Backoff backoff = Backoff.exponential(Duration.ofMillis(100), Duration.ofSeconds(2));

    List<IndexDefinition> indexes = List.of();

    EntitySettings() {}

    EntitySettings with(Consumer<EntitySettings> change) {
        try {
            var copy = (EntitySettings) clone();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
