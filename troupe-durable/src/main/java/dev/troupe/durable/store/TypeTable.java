package dev.troupe.durable.store;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Session;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The kind of each type: state or events. Both are kept in the journal, where an event could pass for a state. A type that
 * has entities and no row here is from format 1, which had only events.
 */
public final class TypeTable {
    private static final String HAS_ENTITIES = "EXISTS (SELECT 1 FROM troupe_entity WHERE type = ?)";

    private TypeTable() {}

    /**
     * Stores a type's kind, unless it has one.
     *
     * @throws IllegalArgumentException if that is the other kind
     */
    public static void register(Database database, String type, boolean storesState) {
        Optional<String> conflict = database.session(session -> {
            session.update(
                    "INSERT INTO troupe_type SELECT ?, CASE WHEN " + HAS_ENTITIES
                            + " THEN 0 ELSE ? END WHERE true ON CONFLICT DO NOTHING",
                    type,
                    type,
                    storesState ? 1 : 0);
            return conflict(session, type, storesState);
        });
        if (conflict.isPresent()) {
            throw new IllegalArgumentException(conflict.get());
        }
    }

    /** Says so if the store has a type as the other kind. It changes nothing, and works on format 1 too. */
    public static Optional<String> conflict(Database database, String type, boolean storesState) {
        return database.reading(session -> conflict(session, type, storesState));
    }

    private static Optional<String> conflict(Session session, String type, boolean storesState) throws SQLException {
        Optional<Long> stored = session.hasTable("troupe_type")
                ? first(session, "SELECT stores_state FROM troupe_type WHERE type = ?", type)
                : Optional.empty();
        if (stored.isEmpty()) {
            stored = first(session, "SELECT 0 WHERE " + HAS_ENTITIES, type);
        }
        return stored.filter(kind -> (kind == 1) != storesState)
                .map(_ -> "The store has " + type + " as " + (storesState ? "an event-sourced" : "a state")
                        + " actor, and a type cannot change its kind. Give the new type another name.");
    }

    private static Optional<Long> first(Session session, String query, String type) throws SQLException {
        return session.select(query, Row::number, type).stream().findFirst();
    }
}
