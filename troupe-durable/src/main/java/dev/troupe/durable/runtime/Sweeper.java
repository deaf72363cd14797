package dev.troupe.durable.runtime;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.delivery.BacklogScanner;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Purpose;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.TransientStoreException;
import dev.troupe.durable.turn.NodeContext;
import java.util.Collection;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that runs each type's {@link BacklogScanner}, and starts the {@link Housekeeper}'s rounds. */
final class Sweeper {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final long ROUND_MILLIS = 5000; // how long a lost wake-up can delay mail
    private static final long LONGEST_ROUND_MILLIS = 86_400_000;
    private static final long ROOM_NANOS = 5_000_000;
    private static final long RETRY_NANOS = 200_000_000;

    private final NodeContext node;
    private final Database database;
    private final Housekeeper housekeeper;
    private final Collection<EntityHost> hosts;
    private final MemoryBudget budget;
    private final BooleanSupplier mayWork;
    private final Scheduler scheduler;
    private final Completion finished = new Completion();
    private volatile @Nullable Thread thread;
    private volatile boolean woken;
    private volatile boolean ending;
    private volatile long roundMillis = ROUND_MILLIS; // a test's clock stretches it while nothing is committed

    // The sweeper's thread only.
    private long lastRound;
    private int housekeptTypes; // a new type has its records stored without waiting for a round
    private boolean housekeepingDue;

    /**
     * Creates a sweeper that has not started.
     *
     * @param hosts a live view
     * @param mayWork false before background work may start, and once the node is closing
     */
    Sweeper(
            NodeContext node,
            Database database,
            Intake intake,
            Collection<EntityHost> hosts,
            MemoryBudget budget,
            BooleanSupplier mayWork) {
        this.node = node;
        this.database = database;
        housekeeper = new Housekeeper(node, database, intake, hosts, mayWork);
        this.hosts = hosts;
        this.budget = budget;
        this.mayWork = mayWork;
        scheduler = node.mailContext().scheduler();
    }

    void start() {
        lastRound = node.nowMillis();
        thread = scheduler.forkPlatform("sweeper", () -> {
            RuntimeLoop.run(scheduler, "the sweeper", () -> !ending, this::work);
            finished.complete(node.mailContext());
        });
    }

    void wake() {
        woken = true;
        Thread sweeper = thread;
        if (sweeper != null) {
            scheduler.unpark(sweeper);
        }
    }

    void committed() {
        if (roundMillis != ROUND_MILLIS) {
            roundMillis = ROUND_MILLIS;
            wake();
        }
    }

    void close(long graceNanos) {
        ending = true;
        wake();
        if (thread != null) {
            finished.await(node.mailContext(), graceNanos);
            var _ = node.mailContext().await("the housekeeper", graceNanos, housekeeper::isIdle);
        }
    }

    private void work() {
        woken = false;
        if (!mayWork.getAsBoolean() || !node.committer().isJoined()) {
            scheduler.park(RETRY_NANOS);
            return;
        }
        try {
            switch (step()) {
                case WAITING_FOR_ROOM -> scheduler.park(ROOM_NANOS);
                case NOTHING -> sleep();
                case MORE -> {}
            }
        } catch (StoreException e) {
            if (!(e instanceof TransientStoreException)
                    && !ending
                    && node.logLimit().allows()) {
                log.error("Could not sweep the store", e);
            }
            scheduler.park(RETRY_NANOS);
        }
    }

    private BacklogScanner.Left step() {
        long now = node.nowMillis();
        long gap = roundMillis;
        if (Math.abs(now - lastRound) >= gap) {
            roundMillis = Math.min(
                    scheduler.clock().checkPeriod(ROUND_MILLIS * 1_000_000, 8 * gap * 1_000_000) / 1_000_000,
                    LONGEST_ROUND_MILLIS);
            lastRound = now;
            housekeepingDue = true;
            budget.recover();
            for (EntityHost host : hosts) {
                host.pending.rescan();
                host.takeSnapshots(now);
                host.indexes.check();
            }
        }
        int types = hosts.size();
        if ((housekeepingDue || types != housekeptTypes) && housekeeper.startRound()) {
            housekeepingDue = false;
            housekeptTypes = types;
        }
        BacklogScanner.Left most = BacklogScanner.Left.NOTHING;
        for (EntityHost host : hosts) {
            BacklogScanner.Left left = host.scanner.step(Reads.direct(database.reservedFor(Purpose.LOADS)), now);
            most = left.compareTo(most) > 0 ? left : most;
        }
        return most;
    }

    private void sleep() {
        long until = lastRound + roundMillis;
        for (EntityHost host : hosts) {
            until = Math.min(until, host.pending.earliestTimer());
        }
        long millis = Math.min(until - node.nowMillis(), roundMillis);
        if (millis > 0 && !woken && !ending) {
            Clock.Alarm alarm = scheduler.clock().schedule(millis * 1_000_000, this::wake);
            while (!woken) {
                scheduler.park(Long.MAX_VALUE);
            }
            alarm.cancel();
        }
    }
}
