package dev.troupe.durable.runtime;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.recovery.RollbackCheck;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.TransientStoreException;
import dev.troupe.durable.store.IndexStates;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.turn.NodeContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prunes the store, on a thread that lasts for one round. Its statements may wait for a connection or a lock for as long
 * as they like, since no mail or timer waits for them.
 */
final class Housekeeper {
    private static final Logger log = LoggerFactory.getLogger(Housekeeper.class);

    private static final long LONGEST_ROUND_NANOS = 4_500_000_000L; // it ends before the next one is due

    private final NodeContext node;
    private final Database database;
    private final Intake intake;
    private final Collection<EntityHost> hosts;
    private final BooleanSupplier mayWork;
    private final AtomicBoolean running = new AtomicBoolean();
    private final Map<EntityHost, Set<String>> outlined = new ConcurrentHashMap<>(); // the parts that are stored

    /**
     * Creates a housekeeper.
     *
     * @param hosts a live view
     */
    Housekeeper(
            NodeContext node, Database database, Intake intake, Collection<EntityHost> hosts, BooleanSupplier mayWork) {
        this.node = node;
        this.database = database;
        this.intake = intake;
        this.hosts = hosts;
        this.mayWork = mayWork;
    }

    /** Returns whether no round is under way. */
    boolean isIdle() {
        return !running.get();
    }

    /** Starts a round, and returns false if the last one has not ended. It never blocks. */
    boolean startRound() {
        if (!running.compareAndSet(false, true)) {
            return false;
        }
        try {
            node.mailContext().scheduler().forkPlatform("housekeeper", () -> {
                RuntimeLoop.runOnce("the housekeeper", this::round);
                running.set(false);
            });
            return true;
        } catch (RuntimeException | Error e) {
            running.set(false);
            throw e;
        }
    }

    private void round() {
        var tasks = new ArrayList<BooleanSupplier>(); // each returns whether it has more to do
        for (EntityHost host : hosts) {
            Set<String> recorded = outlined.computeIfAbsent(host, _ -> ConcurrentHashMap.newKeySet());
            tasks.add(once(() -> RollbackCheck.record(database, host.type, recorded)));
            tasks.add(() -> host.feed.step(database, node.committer().lastCommit(), node.nowMillis()));
        }
        tasks.add(once(() -> {
            var _ = intake.adoptDeparted();
        }));
        tasks.add(once(node.committer()::pruneReceipts));
        tasks.add(once(() -> IndexStates.forgetDeadHosts(database)));
        tasks.add(() -> MessageIds.prune(database, node.lease().storeMillis()));
        Clock clock = node.mailContext().scheduler().timeouts();
        // A task that always has more to do, under steady writes, must not keep the others from their next round.
        for (long start = clock.nanoTime(); !tasks.isEmpty() && clock.nanoTime() - start < LONGEST_ROUND_NANOS; ) {
            tasks.removeIf(task -> !mayWork.getAsBoolean() || !attempt(task));
        }
    }

    private static BooleanSupplier once(Runnable task) {
        return () -> {
            task.run();
            return false;
        };
    }

    /** A task that fails, on a full disk for example, waits for the next round, and the others go on. */
    private boolean attempt(BooleanSupplier task) {
        try {
            return task.getAsBoolean();
        } catch (StoreException e) {
            if (!(e instanceof TransientStoreException)
                    && mayWork.getAsBoolean()
                    && node.logLimit().allows()) {
                log.error("Could not prune the store", e);
            }
            return false;
        }
    }
}
