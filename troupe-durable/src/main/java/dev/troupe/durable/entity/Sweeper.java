package dev.troupe.durable.entity;

import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.commit.Reads;
import dev.troupe.durable.sql.TransientStoreException;
import dev.troupe.durable.store.MessageIds;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that runs each type's {@link Sweep}, and prunes the store. */
final class Sweeper {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final long ROUND_MILLIS = 5000; // how long a lost wake-up can delay mail
    private static final long LONGEST_SIMULATED_ROUND_MILLIS = 86_400_000;
    private static final long ROOM_NANOS = 5_000_000;
    private static final long RETRY_NANOS = 200_000_000;

    private final DurableRuntime node;
    private final Scheduler scheduler;
    private final Completion finished = new Completion();
    private volatile @Nullable Thread thread;
    private volatile boolean woken;
    private volatile boolean ending;
    private volatile long roundMillis = ROUND_MILLIS; // on a test's clock it grows while nothing is committed

    // The sweeper only.
    private long lastRound;
    private boolean idsExpired;

    Sweeper(DurableRuntime node) {
        this.node = node;
        scheduler = node.mailContext().scheduler();
    }

    void start() {
        lastRound = node.nowMillis();
        thread = scheduler.forkPlatform("sweeper", this::run);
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
        }
    }

    private void run() {
        Reads reads = Reads.direct(node.database());
        while (!ending) {
            woken = false;
            try {
                Sweep.Rest rest = node.isClosing() || !node.committer().isJoined() ? null : step(reads);
                if (rest == null) {
                    scheduler.park(RETRY_NANOS);
                } else if (rest == Sweep.Rest.WAITING_FOR_ROOM) {
                    scheduler.park(ROOM_NANOS);
                } else if (rest == Sweep.Rest.NOTHING) {
                    sleep();
                }
            } catch (RuntimeException | Error e) {
                if (!(e instanceof TransientStoreException)
                        && !ending
                        && node.logLimit().allows()) {
                    log.error("Could not sweep the store", e);
                }
                scheduler.park(RETRY_NANOS);
            }
        }
        finished.complete(node.mailContext());
    }

    private Sweep.Rest step(Reads reads) {
        long now = node.nowMillis();
        long gap = roundMillis;
        if (Math.abs(now - lastRound) >= gap) {
            if (scheduler.clock().isSimulated()) {
                roundMillis = Math.min(8 * gap, LONGEST_SIMULATED_ROUND_MILLIS);
            }
            lastRound = now;
            idsExpired = true;
            for (EntityHost host : node.hosts()) {
                host.sweep.restart();
                host.sweep.snapshots(now);
            }
            node.committer().pruneReceipts();
        }
        if (idsExpired) {
            idsExpired = false; // if this fails, on a full disk for example, the sweeps must go on
            idsExpired = MessageIds.prune(node.database(), now);
        }
        Sweep.Rest most = idsExpired ? Sweep.Rest.MORE : Sweep.Rest.NOTHING;
        for (EntityHost host : node.hosts()) {
            Sweep.Rest rest = host.sweep.step(reads, now);
            most = rest.compareTo(most) > 0 ? rest : most;
        }
        return most;
    }

    private void sleep() {
        long until = lastRound + roundMillis;
        for (EntityHost host : node.hosts()) {
            until = Math.min(until, host.sweep.earliest());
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
