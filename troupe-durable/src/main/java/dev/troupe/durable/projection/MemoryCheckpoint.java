package dev.troupe.durable.projection;

import dev.troupe.durable.store.DeletedEvents;
import org.jspecify.annotations.Nullable;

/**
 * A position that lasts as long as a read model in memory does. No other node competes for it. The store gets a copy,
 * which is never read back: it only keeps the events of deleted entities until this projection has passed them.
 */
final class MemoryCheckpoint implements Checkpoint {
    private record Copy(long node, FeedPosition cursor) {}

    private final ProjectionContext node;
    private final String rowName;
    private final String type;
    private @Nullable Copy copied; // the runner's thread only, once that has started

    // Guarded by this.
    private long epoch;
    private FeedPosition cursor = FeedPosition.BEFORE_RESET;
    private long handled;
    private @Nullable String problem;
    private boolean released;

    MemoryCheckpoint(ProjectionContext node, String name, String type) {
        this.node = node;
        this.type = type;
        rowName = name + "\0" + node.lease().node();
        DeletedEvents.forgetAbsent(node.database());
        show();
    }

    @Override
    public synchronized Saved read() {
        return new Saved(epoch, cursor, handled, problem, 0, released ? null : "this process", 0);
    }

    @Override
    public void show() {
        var copy = new Copy(node.lease().node(), read().cursor());
        if (!copy.equals(copied)) {
            node.database()
                    .session(session -> session.update(
                            """
                    INSERT INTO troupe_projection (name, type, in_memory, runner, position, feed_id) VALUES (?, ?, 1, ?, ?, ?)
                    ON CONFLICT (name) DO UPDATE
                    SET runner = excluded.runner, position = excluded.position, feed_id = excluded.feed_id, missed_at = 0""",
                            rowName,
                            type,
                            copy.node(),
                            copy.cursor().position(),
                            copy.cursor().row()));
            copied = copy;
        }
    }

    @Override
    public void claim(Saved seen, long runner) {}

    @Override
    public void release(long runner) {
        synchronized (this) {
            released = true;
        }
        node.database().session(session -> session.update("DELETE FROM troupe_projection WHERE name = ?", rowName));
    }

    @Override
    public synchronized void save(Saved seen, FeedPosition to, long more, @Nullable String stall) {
        if (seen.epoch() == epoch) {
            cursor = to;
            handled += more;
            problem = stall;
        }
    }

    @Override
    public synchronized void rewind() {
        epoch++;
        cursor = FeedPosition.BEFORE_RESET;
        handled = 0;
        problem = null;
    }
}
