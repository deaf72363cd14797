package dev.troupe.durable.projection;

import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A projection's row in the store: its position, and the node that runs it. */
final class Bookmark {
    /**
     * The row as it was read.
     *
     * @param epoch rises with each takeover and rebuild, and so fences off the saves of whoever read it earlier
     * @param holder the runner's process, or null if that node is gone
     */
    record Saved(
            long epoch,
            Cursor cursor,
            long handled,
            @Nullable String problem,
            long runner,
            @Nullable String holder,
            long leaseMillis) {}

    /**
     * What is left to do. Each part is 0 if there is no such feed row.
     *
     * @param nextPosition that of the first row which is numbered and not finished
     */
    record Backlog(
            boolean needsReset, long nextPosition, long lastPosition, long firstUnnumbered, long lastUnnumbered) {
        boolean isEmpty() {
            return !needsReset && nextPosition == 0 && firstUnnumbered == 0;
        }
    }

    private static final List<String> STEPS = List.of("""
            CREATE TABLE troupe_projection (
              name {text} PRIMARY KEY, type {text} NOT NULL, epoch bigint NOT NULL DEFAULT 0,
              runner bigint NOT NULL DEFAULT 0, position bigint NOT NULL DEFAULT 0, feed_id bigint NOT NULL DEFAULT 0,
              entry bigint NOT NULL DEFAULT 0, seq bigint NOT NULL DEFAULT 0, handled bigint NOT NULL DEFAULT 0,
              problem {text})""");

    private static final Query<Saved> SAVED = new Query<>(
            "name text",
            """
            SELECT epoch, position, feed_id, entry, seq, handled, problem, runner, holder, lease_ms
            FROM troupe_projection p LEFT JOIN troupe_node n ON n.id = p.runner WHERE name = :name""",
            row -> new Saved(
                    row.number(),
                    new Cursor(row.number(), row.number(), row.number(), row.number()),
                    row.number(),
                    row.textOrNull(),
                    row.number(),
                    row.textOrNull(),
                    row.number()));
    private static final Query<Backlog> BACKLOG = new Query<>(
            "name text",
            """
            SELECT p.position,
              (SELECT f.position FROM troupe_feed f WHERE f.type = p.type AND (f.position, f.id) >= (p.position, p.feed_id)
               ORDER BY f.position, f.id LIMIT 1),
              (SELECT max(f.position) FROM troupe_feed f WHERE f.type = p.type),
              (SELECT min(f.id) FROM troupe_feed f WHERE f.type = p.type AND f.position = 0),
              (SELECT max(f.id) FROM troupe_feed f WHERE f.type = p.type AND f.position = 0)
            FROM troupe_projection p WHERE name = :name""",
            row -> new Backlog(row.number() == 0, row.number(), row.number(), row.number(), row.number()));

    private final Database database;
    private final String name;

    /** Makes the row if there is none. Throws if the name belongs to a projection of another type. */
    Bookmark(Database database, String name, String type) {
        this.database = database;
        this.name = name;
        Schema.migrate(database, "projection", STEPS);
        update("INSERT INTO troupe_projection (name, type) VALUES (?, ?) ON CONFLICT DO NOTHING", name, type);
        String stored = database.reading(
                        session -> session.select("SELECT type FROM troupe_projection WHERE name = ?", Row::text, name))
                .getFirst();
        if (!stored.equals(type)) {
            throw new IllegalArgumentException("The projection " + name + " has a position in the events of " + stored
                    + ". Give the one for " + type + " another name.");
        }
    }

    Saved read() {
        return one(SAVED);
    }

    Backlog backlog() {
        return one(BACKLOG);
    }

    /** Makes a node the runner, unless the row has changed hands since it was read. */
    void claim(Saved seen, long node) {
        update(
                "UPDATE troupe_projection SET runner = ?, epoch = epoch + 1 WHERE name = ? AND epoch = ?",
                node,
                name,
                seen.epoch());
    }

    void release(long node) {
        update("UPDATE troupe_projection SET runner = 0 WHERE name = ? AND runner = ?", name, node);
    }

    /** Stores progress, unless there has been a takeover or a rebuild since the row was read. */
    void save(Saved seen, Cursor to, long handled, @Nullable String problem) {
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

    void rewind() {
        update("""
                UPDATE troupe_projection
                SET epoch = epoch + 1, position = 0, feed_id = 0, entry = 0, seq = 0, handled = 0, problem = NULL
                WHERE name = ?""", name);
    }

    private <R> R one(Query<R> query) {
        return database.read(query, List.<Object[]>of(new Object[] {name}))
                .getFirst()
                .getFirst();
    }

    private void update(String sql, @Nullable Object... values) {
        database.session(session -> session.update(sql, values));
    }
}
