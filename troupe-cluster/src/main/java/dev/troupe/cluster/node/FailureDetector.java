package dev.troupe.cluster.node;

import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

/**
 * Decides which nodes to declare dead. The coordinator's thread only.
 *
 * <p>A lapsed lease is not enough. After an outage, the promotion of a standby or a jump of the database's clock, every
 * lease has lapsed, and the first node back would expel all the others. So this node must itself have watched the other's
 * heartbeat stand still for a whole lease, while the database was in reach. Only if nothing listens at the other's address
 * is there no need to wait.
 */
final class FailureDetector {
    /** A heartbeat, and since when it has been the latest. */
    private record Seen(long renewedAtMillis, long sinceNanos) {}

    private final LocalLease lease;
    private final LongPredicate isDown;
    private final long longestGapNanos;
    private final Map<Long, Seen> seen = new HashMap<>();
    private long lastLookNanos;
    private long unbrokenSinceNanos;

    FailureDetector(LocalLease lease, long periodNanos, LongPredicate isDown) {
        this.lease = lease;
        this.isDown = isDown;
        longestGapNanos = periodNanos + lease.lengthNanos() / 2;
        lastLookNanos = lease.now();
        unbrokenSinceNanos = lastLookNanos - lease.lengthNanos();
    }

    /** Returns the nodes that count as dead, by a view that has just been read. */
    List<Long> dead(View view, boolean afterOutage) {
        long now = lease.now();
        if (afterOutage || !lease.isHeld() || now - lastLookNanos > longestGapNanos) {
            unbrokenSinceNanos = now;
            seen.clear();
        }
        lastLookNanos = now;
        seen.keySet().retainAll(view.heartbeats().keySet());
        var dead = new ArrayList<Long>();
        view.heartbeats().forEach((node, heartbeat) -> {
            Seen last = seen.merge(
                    node,
                    new Seen(heartbeat.renewedAtMillis(), now),
                    (before, latest) -> before.renewedAtMillis() == latest.renewedAtMillis() ? before : latest);
            boolean silent = now - last.sinceNanos() >= TimeUnit.MILLISECONDS.toNanos(heartbeat.leaseMillis())
                    && now - unbrokenSinceNanos >= lease.lengthNanos();
            if (node != view.self() && heartbeat.leftMillis() < 0 && (silent || isDown.test(node))) {
                dead.add(node);
            }
        });
        return dead;
    }
}
