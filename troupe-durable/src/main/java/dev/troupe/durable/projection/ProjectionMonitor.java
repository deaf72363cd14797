package dev.troupe.durable.projection;

import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that looks at the store for all of a node's sleeping projections, so that an idle projection costs one
 * key in a shared query. It finds other nodes' events, deletions, rebuilds and runners that have gone. It also shows a
 * projector that hangs to the other nodes, since that projection's own thread cannot.
 */
final class ProjectionMonitor implements Committer.Listener {
    static final long POLL_NANOS = 200_000_000;
    static final long ANY_EPOCH = -1;

    /**
     * What a sleeping projection has last seen.
     *
     * @param cursor null if it only stands by, and so need not hear of events
     * @param epoch {@link #ANY_EPOCH} if no other node can change its checkpoint
     */
    record Sleeper(String name, String type, @Nullable FeedPosition cursor, long epoch) {
        private Object[] key() {
            FeedPosition at = Objects.requireNonNullElse(cursor, FeedPosition.BEFORE_RESET);
            return new Object[] {name, type, at.position(), at.row(), epoch};
        }
    }

    private static final Logger log = LoggerFactory.getLogger(ProjectionMonitor.class);

    // Gives a row if there is a reason to wake.
    private static final Query<Long> CHANGED =
            new Query<>("name text, type text, position bigint, row bigint, epoch bigint", """
            SELECT 1 WHERE (:position > 0 AND (
              EXISTS (SELECT 1 FROM troupe_feed f WHERE f.type = :type AND f.position = 0)
              OR EXISTS (SELECT 1 FROM troupe_feed f WHERE f.type = :type AND (f.position, f.id) >= (:position, :row))))
            OR (:epoch >= 0 AND NOT EXISTS (
              SELECT 1 FROM troupe_projection p JOIN troupe_node n ON n.id = p.runner
              WHERE p.name = :name AND p.epoch = :epoch))""", Row::number);

    private final ProjectionContext node;
    private final Supplier<List<ProjectionRunner>> runners;
    private volatile @Nullable Thread thread; // written under this lock
    private volatile boolean committed; // since the last look that covered every projection
    private volatile boolean ended;

    ProjectionMonitor(ProjectionContext node, Supplier<List<ProjectionRunner>> runners) {
        this.node = node;
        this.runners = runners;
    }

    /** Notes a new projection. The first one starts the thread. */
    synchronized void start() {
        if (thread == null) {
            node.committer().listen(this);
            thread = node.scheduler()
                    .forkPlatform(
                            "projection-monitor",
                            () -> RuntimeLoop.run(
                                    node.scheduler(), "the monitor of projections", this::goesOn, this::look));
        }
        wake();
    }

    void stop() {
        ended = true;
        wake();
    }

    @Override
    public void committed(int units, long bytes, long nanos) {
        if (!committed) {
            committed = true;
            wake();
        }
    }

    private boolean goesOn() {
        return !ended && !node.isClosing();
    }

    private void wake() {
        Thread running = thread;
        if (running != null) {
            node.scheduler().unpark(running);
        }
    }

    private void look() {
        boolean shared = node.database().isShared();
        if (runners.get().isEmpty() || !(shared || committed)) {
            node.scheduler().park(Long.MAX_VALUE); // with one writer, nothing changes without a commit here
            return;
        }
        long start = node.nanoTime();
        while (node.nanoTime() - start < POLL_NANOS && goesOn()) {
            node.scheduler().poll(POLL_NANOS - (node.nanoTime() - start), shared ? Long.MAX_VALUE : POLL_NANOS);
        }
        try {
            if (goesOn()) {
                wakeSleepers();
            }
        } catch (StoreException e) {
            committed = true;
            log.debug("Could not look at the store for projections", e);
        }
    }

    private void wakeSleepers() {
        committed = false;
        List<ProjectionRunner> sleeping = new ArrayList<>();
        List<Object[]> keys = new ArrayList<>();
        for (ProjectionRunner runner : runners.get()) {
            Sleeper sleeper = runner.sleeper();
            if (sleeper != null) {
                sleeping.add(runner);
                keys.add(sleeper.key());
            } else {
                committed = true; // it may yet sleep on what it read before the last commit
                runner.reportHang();
            }
        }
        List<List<Long>> changed = keys.isEmpty() ? List.of() : node.database().read(CHANGED, keys);
        for (int i = 0; i < changed.size(); i++) {
            if (!changed.get(i).isEmpty()) {
                sleeping.get(i).nudge();
            }
        }
    }
}
