package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import java.util.Optional;

/** For each entity type, the outlines of the records of the release that last registered it. */
public final class OutlineTable {
    /** What a type's codecs write and read. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Outlines(byte[] messages, byte[] events) {}

    private static final String PUT = """
            INSERT INTO troupe_outline VALUES (?, ?, ?) ON CONFLICT (type) DO UPDATE
            SET messages = excluded.messages, events = excluded.events""";

    private OutlineTable() {}

    /** Replaces a type's outlines. */
    public static void put(Database database, String type, Outlines outlines) {
        database.session(session -> session.update(PUT, type, outlines.messages(), outlines.events()));
    }

    /** Returns a type's outlines, also from a store of format 1, which has none. */
    public static Optional<Outlines> get(Database database, String type) {
        return database.reading(session -> !session.hasTable("troupe_outline")
                ? Optional.empty()
                : session
                        .select(
                                "SELECT messages, events FROM troupe_outline WHERE type = ?",
                                row -> new Outlines(row.bytes(), row.bytes()),
                                type)
                        .stream()
                        .findFirst());
    }
}
