package dev.troupe.durable.projection;

import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.store.DeletedEvents;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A projection's row in the store: its position, and the node that runs it. */
final class StoredCheckpoint implements Checkpoint {
    private record Kind(String type, boolean transactional) {}

    // An epoch follows the clock, so that it still rises after the store has been restored from a backup.
    private static final String NEXT_EPOCH = "CASE WHEN {now} > epoch + 1 THEN {now} ELSE epoch + 1 END";

    private static final Query<Saved> SAVED = new Query<>(
            "name text",
            """
            SELECT epoch, build, model_key, position, feed_id, entry, seq, handled, problem, stalled_at, skip_at, runner,
              holder, lease_ms
            FROM troupe_projection p LEFT JOIN troupe_node n ON n.id = p.runner WHERE name = :name""",
            row -> new Saved(
                    row.number(),
                    row.number(),
                    row.number(),
                    FeedProgress.of(row),
                    problemOf(row.textOrNull(), row.textOrNull()),
                    row.textOrNull(),
                    row.number(),
                    row.textOrNull(),
                    row.number()));

    private final ProjectionContext node;
    private final Database database;
    private final String name;

    /** Makes the row if there is none. Throws if the name belongs to a projection of another type or kind. */
    StoredCheckpoint(ProjectionContext node, String name, String type, boolean transactional) {
        this.node = node;
        this.database = node.database();
        this.name = name;
        List<Kind> found = kind();
        if (found.isEmpty()) {
            long modelKey = transactional ? node.scheduler().random().nextLong(1, Long.MAX_VALUE) : 0;
            DeletedEvents.holdFromStart(
                    database,
                    session -> session.update(
                            "INSERT INTO troupe_projection (name, type, in_memory, model_key) VALUES (?, ?, 0, ?) ON CONFLICT DO NOTHING",
                            name,
                            type,
                            modelKey));
            found = kind();
        }
        Kind stored = found.getFirst();
        if (!stored.type().equals(type)) {
            throw new IllegalArgumentException("The projection " + name + " has a position in the events of "
                    + stored.type() + ". Give the one for " + type + " another name.");
        } else if (stored.transactional() != transactional) {
            throw new IllegalArgumentException("The projection " + name + " was first started with "
                    + (stored.transactional() ? "projectInTransaction" : "projectOnDisk")
                    + ", which keeps its position elsewhere. Give it another name, or forget it first;"
                    + " either way it starts again from the first event.");
        }
    }

    private static @Nullable Problem problemOf(@Nullable String text, @Nullable String item) {
        return text == null ? null : new Problem(text, item);
    }

    private List<Kind> kind() {
        return database.reading(session -> session.select(
                "SELECT type, model_key FROM troupe_projection WHERE name = ?",
                row -> new Kind(row.text(), row.number() != 0),
                name));
    }

    /** Deletes a row, and what was kept for its sake. Returns false if there is none. */
    static boolean forget(Database database, String name) {
        List<String> types = database.exclusively(session -> {
            if (!session.select(
                            "SELECT 1 FROM troupe_projection p JOIN troupe_node n ON n.id = p.runner WHERE name = ?",
                            Row::number,
                            name)
                    .isEmpty()) {
                throw stillRunning(name);
            }
            return session.select("DELETE FROM troupe_projection WHERE name = ? RETURNING type", Row::text, name);
        });
        types.forEach(type -> DeletedEvents.purge(database, type));
        return !types.isEmpty();
    }

    static IllegalStateException stillRunning(String name) {
        return new IllegalStateException("The projection " + name + " is running. Close it on every node first.");
    }

    @Override
    public Saved read() {
        List<Saved> rows =
                database.read(SAVED, List.<Object[]>of(new Object[] {name})).getFirst();
        if (rows.isEmpty()) {
            throw new StoreException("The projection " + name + " has been forgotten");
        }
        return rows.getFirst();
    }

    @Override
    public boolean isHeldHere(Saved seen) {
        return seen.runner() == node.lease().node()
                && (!isShared() || node.nanoTime() - node.lease().renewedNanos() < seen.leaseMillis() * 1_000_000);
    }

    @Override
    public boolean isShared() {
        return database.isShared();
    }

    @Override
    public boolean claimIfFree(Saved seen) {
        long me = node.lease().node();
        if (seen.holder() != null || seen.runner() == me) {
            return false;
        }
        update(
                "UPDATE troupe_projection SET runner = ?, epoch = " + NEXT_EPOCH + " WHERE name = ? AND epoch = ?",
                me,
                name,
                seen.epoch());
        return true;
    }

    @Override
    public void release() {
        update(
                "UPDATE troupe_projection SET runner = 0 WHERE name = ? AND runner = ?",
                name,
                node.lease().node());
    }

    @Override
    public void save(Saved seen, FeedProgress progress, @Nullable Problem problem) {
        FeedPosition to = progress.cursor();
        String item = problem == null ? null : problem.item();
        update(
                """
                UPDATE troupe_projection SET position = ?, feed_id = ?, entry = ?, seq = ?, handled = ?, problem = ?,
                  stalled_at = ?, skip_at = CASE WHEN skip_at = ? THEN skip_at END
                WHERE name = ? AND epoch = ?""",
                to.position(),
                to.row(),
                to.entry(),
                to.seq(),
                progress.handled(),
                problem == null ? null : problem.text(),
                item,
                item,
                name,
                seen.epoch());
    }

    @Override
    public boolean skip(String item) {
        return database.session(session -> session.update(
                        "UPDATE troupe_projection SET skip_at = stalled_at WHERE name = ? AND stalled_at = ?",
                        name,
                        item))
                > 0;
    }

    @Override
    public void report(Saved seen, String problem) {
        FeedPosition at = seen.progress().cursor();
        update("""
                UPDATE troupe_projection SET problem = ?
                WHERE name = ? AND epoch = ? AND position = ? AND feed_id = ? AND entry = ? AND seq = ?""", problem, name, seen.epoch(), at.position(), at.row(), at.entry(), at.seq());
    }

    @Override
    public void rewind() {
        DeletedEvents.holdFromStart(
                database,
                session -> session.update(
                        "UPDATE troupe_projection SET epoch = " + NEXT_EPOCH + ", build = " + NEXT_EPOCH
                                + ", position = 0, feed_id = 0, entry = 0, seq = 0, handled = 0,"
                                + " problem = NULL, stalled_at = NULL, skip_at = NULL WHERE name = ?",
                        name));
    }

    private void update(String sql, @Nullable Object... values) {
        database.session(session -> session.update(sql, values));
    }
}
