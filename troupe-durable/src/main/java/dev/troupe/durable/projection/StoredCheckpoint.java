package dev.troupe.durable.projection;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.DeletedEvents;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A projection's row in the store: its position, and the node that runs it. */
final class StoredCheckpoint implements Checkpoint {
    private static final Query<Saved> SAVED = new Query<>(
            "name text",
            """
            SELECT epoch, position, feed_id, entry, seq, handled, problem, runner, holder, lease_ms
            FROM troupe_projection p LEFT JOIN troupe_node n ON n.id = p.runner WHERE name = :name""",
            row -> new Saved(
                    row.number(),
                    new FeedPosition(row.number(), row.number(), row.number(), row.number()),
                    row.number(),
                    row.textOrNull(),
                    row.number(),
                    row.textOrNull(),
                    row.number()));

    private final Database database;
    private final String name;

    /** Makes the row if there is none. Throws if the name belongs to a projection of another type. */
    StoredCheckpoint(Database database, String name, String type) {
        this.database = database;
        this.name = name;
        update(
                "INSERT INTO troupe_projection (name, type, in_memory) VALUES (?, ?, 0) ON CONFLICT DO NOTHING",
                name,
                type);
        String stored = database.reading(
                        session -> session.select("SELECT type FROM troupe_projection WHERE name = ?", Row::text, name))
                .getFirst();
        if (!stored.equals(type)) {
            throw new IllegalArgumentException("The projection " + name + " has a position in the events of " + stored
                    + ". Give the one for " + type + " another name.");
        }
    }

    /** Deletes a row, and what was kept for its sake. Returns false if there is none. */
    static boolean forget(Database database, String name) {
        List<String> types = database.exclusively(session -> {
            if (!session.select(
                            "SELECT 1 FROM troupe_projection p JOIN troupe_node n ON n.id = p.runner WHERE name = ?",
                            Row::number,
                            name)
                    .isEmpty()) {
                throw new IllegalStateException(
                        "The projection " + name + " is running. Close it on every node first.");
            }
            return session.select("DELETE FROM troupe_projection WHERE name = ? RETURNING type", Row::text, name);
        });
        types.forEach(type -> DeletedEvents.purge(database, type));
        return !types.isEmpty();
    }

    @Override
    public Saved read() {
        return database.read(SAVED, List.<Object[]>of(new Object[] {name}))
                .getFirst()
                .getFirst();
    }

    @Override
    public void claim(Saved seen, long node) {
        update(
                "UPDATE troupe_projection SET runner = ?, epoch = epoch + 1 WHERE name = ? AND epoch = ?",
                node,
                name,
                seen.epoch());
    }

    @Override
    public void release(long node) {
        update("UPDATE troupe_projection SET runner = 0 WHERE name = ? AND runner = ?", name, node);
    }

    @Override
    public void save(Saved seen, FeedPosition to, long handled, @Nullable String problem) {
        update(
                """
                UPDATE troupe_projection SET position = ?, feed_id = ?, entry = ?, seq = ?, handled = ?, problem = ?
                WHERE name = ? AND epoch = ?""",
                to.position(),
                to.row(),
                to.entry(),
                to.seq(),
                seen.handled() + handled,
                problem,
                name,
                seen.epoch());
    }

    @Override
    public void rewind() {
        update("""
                UPDATE troupe_projection
                SET epoch = epoch + 1, position = 0, feed_id = 0, entry = 0, seq = 0, handled = 0, problem = NULL
                WHERE name = ?""", name);
    }

    private void update(String sql, @Nullable Object... values) {
        database.session(session -> session.update(sql, values));
    }
}
