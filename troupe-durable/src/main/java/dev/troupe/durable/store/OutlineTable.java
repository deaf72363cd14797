package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import java.util.HashMap;
import java.util.Map;

/** For each part of an entity type, such as its messages, the outline of its records in the release that last ran it. */
public final class OutlineTable {
    private static final String PUT = """
            INSERT INTO troupe_outline VALUES (?, ?, ?) ON CONFLICT (type, part) DO UPDATE
            SET outline = excluded.outline""";

    private OutlineTable() {}

    /** Replaces the outline of one part. */
    public static void put(Database database, String type, String part, byte[] outline) {
        database.session(session -> session.update(PUT, type, part, outline));
    }

    /** Returns a type's outlines by part, also from a store of format 1, which has none. */
    public static Map<String, byte[]> get(Database database, String type) {
        return database.reading(session -> {
            Map<String, byte[]> outlines = new HashMap<>();
            if (session.hasTable("troupe_outline")) {
                session.select(
                                "SELECT part, outline FROM troupe_outline WHERE type = ?",
                                row -> Map.entry(row.text(), row.bytes()),
                                type)
                        .forEach(part -> outlines.put(part.getKey(), part.getValue()));
            }
            return outlines;
        });
    }
}
