package dev.troupe.durable.recovery;

import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.reference.InertReferences;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.VerifyExtension;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.StoreLocation;
import dev.troupe.durable.store.Journal;
import dev.troupe.durable.store.Migrations;
import dev.troupe.durable.store.OutlineTable;
import dev.troupe.durable.type.EntityDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells whether the release that last ran some types could read what this one would write. */
public final class RollbackCheck {
    private RollbackCheck() {}

    /**
     * Stores the outlines of a type that runs here, for the next release to check against. It blocks on the store.
     *
     * @param recorded the parts that this process has stored already, to which it adds
     */
    public static void record(Database database, EntityDefinition type, Set<String> recorded) {
        parts(type).forEach((part, codec) -> {
            if (!recorded.contains(part)) {
                OutlineTable.put(database, type.name(), part, codec.outline());
                recorded.add(part);
            }
        });
    }

    /** See {@link dev.troupe.durable.Durable#verifyRollback}. */
    public static List<String> run(Store store, List<EntityType<?>> types) {
        try (Database database = StoreLocation.of(store).opener().apply(null)) {
            Migrations.check(database);
            return types.stream()
                    .map(EntityDefinition::of)
                    .flatMap(type -> problems(database, type).map(problem -> type.name() + ": " + problem))
                    .distinct()
                    .toList();
        }
    }

    private static Stream<String> problems(Database database, EntityDefinition type) {
        Map<String, byte[]> previous = OutlineTable.get(database, type.name());
        if (previous.isEmpty()) {
            return Stream.of("no release has recorded its records in this store");
        }
        VerifyExtension extension = type.extension().verifier();
        if (extension != null) {
            discoverValues(Reads.direct(database), type, extension);
        }
        return parts(type).entrySet().stream().flatMap(part -> {
            byte[] outline = previous.get(part.getKey());
            return outline == null
                    ? Stream.of(part.getKey() + " has not been used by an earlier release")
                    : part.getValue().unreadableBy(outline).stream();
        });
    }

    private static void discoverValues(Reads reads, EntityDefinition type, VerifyExtension extension) {
        Verifier.forEachId(reads, type, id -> {
            Journal.Head head = reads.read(Journal.HEAD, type.name(), id).getFirst();
            var events = new ArrayList<Object>();
            try {
                new JournalReader(reads, type.codecs().events(), new InertReferences(), new Address(type.name(), id))
                        .read(head.entity(), 0, head.lastSeq(), next -> events.add(next.event()));
            } catch (CorruptRecordException _) {
                return; // it was deleted meanwhile, or Durable.verify reports it
            }
            if (!events.isEmpty()) {
                extension.discoverValues(id, events);
            }
        });
    }

    /** A snapshot is only a cache, which an older release rebuilds, so the state's records are left out. */
    private static Map<String, Codec<Object>> parts(EntityDefinition type) {
        VerifyExtension extension = type.extension().verifier();
        Map<String, Codec<Object>> parts = new TreeMap<>(extension == null ? Map.of() : extension.values());
        parts.put("its messages", type.codecs().messages());
        parts.put("its events", type.codecs().events());
        return parts;
    }
}
