package dev.troupe.durable.store;

import static java.util.Objects.requireNonNullElse;

import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which indexes exist, how far each is filled, and which nodes keep them up to date (D12).
 *
 * <p>Each node that runs a type has a row in {@code troupe_index_host} with the indexes that it declares. That row is
 * committed before any of the node's turns. An index answers only while no row lacks it. The row of a dead node is deleted
 * only together with starting the indexes that it lacked afresh, since its turns did not update them.
 */
public final class IndexStates {
    /** How an index stands. The order is that of the numbers in {@link #CONDITION}. */
    public enum Condition {
        UNKNOWN,
        NOT_DECLARED_EVERYWHERE,
        FILLING,
        COMPLETE;

        /** Returns the one with this number. */
        public static Condition of(long number) {
            return List.of(values()).get((int) number);
        }
    }

    /**
     * An index that is not complete.
     *
     * @param epoch rises whenever the filling starts afresh
     * @param filledTo the last entity that is known to be in it, or the empty string
     * @param declaredEverywhere whether it can be filled now
     */
    public record Unfilled(String name, long epoch, String filledTo, boolean declaredEverywhere) {}

    private static final String LACKS =
            "h.type = troupe_index_state.type AND replace(h.names, '/' || troupe_index_state.name || '/', '') = h.names";
    private static final String LACKED = "EXISTS (SELECT 1 FROM troupe_index_host h WHERE " + LACKS + ")";

    /** An expression for the number of the {@link Condition} of the index {@code :name} of {@code :type}. */
    static final String CONDITION = "coalesce((SELECT CASE WHEN " + LACKED
            + " THEN 1 ELSE 2 + complete END FROM troupe_index_state WHERE type = :type AND name = :name), 0)";

    /** Takes a type. */
    public static final Query<Unfilled> UNFILLED = new Query<>(
            "type text",
            "SELECT name, epoch, filled_to, CASE WHEN NOT " + LACKED
                    + " THEN 1 END FROM troupe_index_state WHERE type = :type AND (complete = 0 OR " + LACKED + ")",
            row -> new Unfilled(row.text(), row.number(), row.text(), row.number() == 1));

    /** Takes a type and an index. Gives the entity at which the last attempt to fill it failed, if it did. */
    public static final Query<String> HELD_UP_BY = new Query<>(
            "type text, name text",
            "SELECT held_up_by FROM troupe_index_state WHERE type = :type AND name = :name AND held_up_by <> ''",
            Row::text);

    private static final String DEAD =
            "SELECT DISTINCT node FROM troupe_index_host WHERE node NOT IN (SELECT id FROM troupe_node)";
    private static final Sql DECLARE = new Sql(
            "node bigint, type text, names text",
            "INSERT INTO troupe_index_host SELECT :type, :node, :names {rows} WHERE true ON CONFLICT DO NOTHING");

    private IndexStates() {}

    /** Records that a node runs a type, and keeps these indexes up to date. */
    public static Changes.Change declare(long node, String type, List<String> indexes) {
        return Changes.Change.keyed(
                List.of(DECLARE, node, type), DECLARE, node, type, "/" + String.join("/", indexes) + "/");
    }

    /** Adds the indexes that the store does not know. They are complete if the type has no entity. */
    public static void create(Database database, String type, List<String> indexes) {
        if (!indexes.isEmpty()) {
            forgetDeadHosts(database);
        }
        for (String name : indexes) {
            database.session(session -> session.update("""
        INSERT INTO troupe_index_state (type, name, epoch, filled_to, complete)
        SELECT ?, ?, 0, '', CASE WHEN EXISTS (SELECT 1 FROM troupe_entity WHERE type = ?) THEN 0 ELSE 1 END
        WHERE true ON CONFLICT DO NOTHING""", type, name, type));
        }
    }

    /** Deletes the rows of nodes that have ended, and starts the indexes that they lacked afresh. */
    public static void forgetDeadHosts(Database database) {
        List<Long> dead = database.reading(session -> session.select(DEAD, Row::number));
        for (long node : dead) {
            database.exclusively(session -> session.update(
                            "UPDATE troupe_index_state SET epoch = epoch + 1, filled_to = '', complete = 0 WHERE EXISTS (SELECT 1 FROM troupe_index_host h WHERE h.node = ? AND "
                                    + LACKS + ")",
                            node)
                    + session.update("DELETE FROM troupe_index_host WHERE node = ?", node));
        }
    }

    /** Stores how far an index is filled, unless its filling has started afresh. With no entity, it is complete. */
    public static void advance(Database database, String type, Unfilled index, @Nullable String entity) {
        database.session(session -> session.update(
                "UPDATE troupe_index_state SET filled_to = ?, complete = ?, held_up_by = '' WHERE type = ? AND name = ? AND epoch = ? AND complete = 0",
                requireNonNullElse(entity, ""),
                entity == null ? 1 : 0,
                type,
                index.name(),
                index.epoch()));
    }

    /** Stores the entity that the filling of a type's indexes cannot get past. */
    public static void heldUp(Database database, String type, String entity) {
        database.session(session -> session.update(
                "UPDATE troupe_index_state SET held_up_by = ? WHERE type = ? AND complete = 0", entity, type));
    }

    /**
     * Deletes an index with its entries. Returns false if there is none.
     *
     * @throws IllegalStateException if a node that runs the type declares it
     */
    public static boolean drop(Database database, String type, String name) {
        String declared =
                "SELECT 1 FROM troupe_index_host WHERE node IN (SELECT id FROM troupe_node) AND type = ? AND replace(names, ?, '') <> names";
        // Each part starts the index afresh, so a node that declares it again meanwhile fills in what was deleted.
        for (boolean more = true, first = true; more; first = false) {
            Boolean left = database.<@Nullable Boolean>exclusively(session -> {
                if (!session.select(declared, Row::number, type, "/" + name + "/")
                        .isEmpty()) {
                    throw new IllegalStateException("The index " + name + " of " + type
                            + " is in use. Remove it from the type on every node first.");
                } else if (session.update(
                                "UPDATE troupe_index_state SET epoch = epoch + 1, filled_to = '', complete = 0 WHERE type = ? AND name = ?",
                                type,
                                name)
                        == 0) {
                    return null;
                }
                return IndexEntries.dropSome(session, type, name)
                        || session.update("DELETE FROM troupe_index_state WHERE type = ? AND name = ?", type, name)
                                == 0;
            });
            if (left == null) {
                return !first;
            }
            more = left;
        }
        return true;
    }
}
