package dev.troupe.durable.recovery;

import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.OutlineTable;
import dev.troupe.durable.store.OutlineTable.Outlines;
import dev.troupe.durable.type.EntityDefinition;
import java.util.List;
import java.util.stream.Stream;

/** Tells whether the release that last ran some types could read what this one would write. */
public final class RollbackCheck {
    private RollbackCheck() {}

    /** Stores the outlines of a type that runs here, for the next release to check against. It blocks on the store. */
    public static void record(Database database, EntityDefinition type) {
        EntityDefinition.Codecs codecs = type.codecs();
        OutlineTable.put(
                database,
                type.name(),
                new Outlines(codecs.messages().outline(), codecs.events().outline()));
    }

    /** See {@link dev.troupe.durable.Durable#verifyRollback}. */
    public static List<String> run(Store store, List<EntityType<?>> types) {
        try (Database database = StoreLocation.of(store).opener().apply(null)) {
            Migrations.check(database);
            return types.stream()
                    .map(EntityDefinition::of)
                    .flatMap(type -> OutlineTable.get(database, type.name())
                            .map(previous -> problems(type.codecs(), previous))
                            .orElseGet(() -> Stream.of("no release has recorded its records in this store"))
                            .map(problem -> type.name() + ": " + problem))
                    .distinct()
                    .toList();
        }
    }

    /** A snapshot is only a cache, which an older release rebuilds, so the state's records are left out. */
    private static Stream<String> problems(EntityDefinition.Codecs codecs, Outlines previous) {
        return Stream.concat(
                codecs.messages().unreadableBy(previous.messages()).stream(),
                codecs.events().unreadableBy(previous.events()).stream());
    }
}
