package dev.troupe.cluster.node;

import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.shard.HostedTypes;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread for what must go on while the coordinator waits for the database: it watches the lease, and sweeps. */
final class Upkeep implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Upkeep.class);
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** How long after joining a node expects hosts of further types, here or on nodes that start with it. */
    private static final long STARTING_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LocalLease lease;
    private final Exchange exchange;
    private final HostedTypes hosted;
    private final long startNanos;
    private boolean held = true;

    Upkeep(LocalLease lease, Exchange exchange, HostedTypes hosted) {
        this.lease = lease;
        this.exchange = exchange;
        this.hosted = hosted;
        startNanos = lease.now();
    }

    @Override
    public void run() {
        Scheduler scheduler = exchange.mailContext().scheduler();
        RuntimeLoop.run(scheduler, "the cluster's upkeep", () -> !lease.hasEnded(), () -> {
            watchLease();
            exchange.sweep();
            if (lease.now() - startNanos > STARTING_NANOS) {
                exchange.lanes().started();
            }
            scheduler.park(PERIOD_NANOS);
        });
    }

    private void watchLease() {
        boolean before = held;
        boolean now = lease.isHeld() || lease.hasEnded();
        if (!now) {
            exchange.lanes().outage();
        }
        if (before && !now) {
            hosted.all().forEach(shards -> shards.host().lapse());
            held = false;
            log.warn("Node {} could not renew its lease in time, and serves no shard until it has", lease.node());
        } else if (now && !before) {
            exchange.lanes().reroute();
            exchange.sessions().announceChange();
            held = true;
        }
    }
}
