package dev.troupe.durable.projection;

import dev.troupe.durable.Projection;
import dev.troupe.durable.store.DeletedEvents;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A position that lasts as long as a read model in memory does. No other node competes for it.
 *
 * <p>The store gets a copy, which keeps the events of deleted entities until this projection has passed them. If the copy
 * has been dropped while this node was out, or the store has lost commits, the read model may have missed events. It is
 * then rebuilt, or stalls if its projector has no {@code reset}.
 */
final class MemoryCheckpoint implements Checkpoint {
    private record Copy(long epoch, long node, FeedPosition cursor) {}

    private static final Logger log = LoggerFactory.getLogger(Projection.class);
    private static final String MISSED =
            "It may have missed events, as its node was out of the cluster or the store lost commits";

    private static final String PUT = """
            INSERT INTO troupe_projection (name, type, in_memory, runner) VALUES (?, ?, ?, ?)
            ON CONFLICT (name) DO UPDATE SET runner = excluded.runner, position = 0, feed_id = 0, missed_at = 0""";
    private static final String MOVE = """
            UPDATE troupe_projection SET runner = ?, position = ?, feed_id = ?, missed_at = 0
            WHERE name = ? AND (position, feed_id) >= (?, ?)""";

    private final ProjectionContext node;
    private final String name;
    private final String rowName;
    private final JournalFeed feed;
    private final boolean canReset;
    private final ReentrantLock copying = new ReentrantLock();
    private Copy copied; // guarded by copying

    // Guarded by this.
    private long epoch;
    private FeedProgress progress = FeedProgress.NONE;
    private @Nullable Problem problem;
    private @Nullable String skipAt;
    private volatile boolean ended; // released, or stalled for good

    MemoryCheckpoint(ProjectionContext node, String name, JournalFeed feed, boolean canReset) {
        this.node = node;
        this.name = name;
        this.feed = feed;
        this.canReset = canReset;
        rowName = name + "\0" + node.lease().node();
        DeletedEvents.forgetLongAbsent(node.database(), feed.type());
        copied = putCopy(0);
    }

    @Override
    public synchronized Saved read() {
        return new Saved(epoch, epoch, 0, progress, problem, skipAt, 0, ended ? null : "this process", 0);
    }

    @Override
    public Saved refresh() {
        copying.lock();
        try {
            return updateCopy();
        } finally {
            copying.unlock();
        }
    }

    private Saved updateCopy() {
        while (true) {
            Saved seen = read();
            var copy =
                    new Copy(seen.epoch(), node.lease().node(), seen.progress().cursor());
            if (ended || copy.equals(copied)) {
                return seen;
            } else if (copy.epoch() != copied.epoch()) {
                copied = putCopy(copy.epoch());
            } else if ((copy.node() == copied.node() || feed.reaches(copy.cursor())) && moveCopy(copy)) {
                copied = copy;
            } else {
                missedEvents();
            }
        }
    }

    private Copy putCopy(long forEpoch) {
        long me = node.lease().node();
        long kind = canReset || !node.database().isShared()
                ? DeletedEvents.DROPPED_WHEN_ABSENT
                : DeletedEvents.HELD_WHILE_ABSENT;
        DeletedEvents.holdFromStart(node.database(), session -> session.update(PUT, rowName, feed.type(), kind, me));
        return new Copy(forEpoch, me, FeedPosition.BEFORE_RESET);
    }

    /** Returns false if the store's row is gone, or has gone back. */
    private boolean moveCopy(Copy to) {
        FeedPosition from = copied.cursor();
        return node.database()
                        .session(session -> session.update(
                                MOVE,
                                to.node(),
                                to.cursor().position(),
                                to.cursor().row(),
                                rowName,
                                from.position(),
                                from.row()))
                > 0;
    }

    private void missedEvents() {
        if (canReset || read().progress().handled() == 0) {
            log.warn("The projection {} is being rebuilt. {}.", name, MISSED);
            rewind();
        } else {
            String stall = MISSED + ". Its projector has no reset(), so only a restart can rebuild it.";
            log.error("The projection {} has stopped. {}", name, stall);
            synchronized (this) {
                problem = new Problem(stall, null);
            }
            release();
        }
    }

    @Override
    public boolean isHeldHere(Saved seen) {
        return !ended;
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public boolean claimIfFree(Saved seen) {
        return false;
    }

    @Override
    public void release() {
        ended = true;
        node.database().session(session -> session.update("DELETE FROM troupe_projection WHERE name = ?", rowName));
    }

    @Override
    public synchronized void save(Saved seen, FeedProgress reached, @Nullable Problem stall) {
        if (seen.epoch() == epoch) {
            progress = reached;
            problem = stall;
            skipAt = stall != null && Objects.equals(skipAt, stall.item()) ? skipAt : null;
        }
    }

    @Override
    public synchronized boolean skip(String item) {
        boolean stalledThere = problem != null && item.equals(problem.item());
        skipAt = stalledThere ? item : skipAt;
        return stalledThere;
    }

    @Override
    public synchronized void rewind() {
        epoch++;
        progress = FeedProgress.NONE;
        problem = null;
        skipAt = null;
    }
}
