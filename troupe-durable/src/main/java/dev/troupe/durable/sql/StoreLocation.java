package dev.troupe.durable.sql;

import dev.troupe.durable.Store;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one kind of {@link Store}: a way to open a database.
 *
 * @param name for messages; it holds no password
 * @param opener takes the name of the process that opens it, or null if that only reads
 */
public record StoreLocation(String name, Function<@Nullable String, Database> opener) implements Store {
    /** Returns the store as what it is. */
    public static StoreLocation of(Store store) {
        if (Objects.requireNonNull(store, "The store is null") instanceof StoreLocation location) {
            return location;
        }
        throw new IllegalArgumentException("A store must come from Store.sqlite or Store.postgres, but got " + store);
    }

    @Override
    public String toString() {
        return name;
    }
}
