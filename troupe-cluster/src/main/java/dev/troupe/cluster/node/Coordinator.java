package dev.troupe.cluster.node;

import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.net.Identity;
import dev.troupe.cluster.net.Transport;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.shard.ShardSet;
import dev.troupe.durable.StoreException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that reads the cluster's tables, brings the links, shards and lanes in line with them, and writes this
 * node's part. It looks twice a second, and at once when another node says that something has changed.
 */
final class Coordinator implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Coordinator.class);
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long SETTLING_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** What this node says of itself that never changes. */
    record Self(String name, SocketAddress address, Identity identity) {}

    private record OwnRow(long node, Set<String> types, boolean leaving) {}

    private final Self self;
    private final LocalLease tenure;
    private final MemberTables tables;
    private final LatestView views;
    private final Transport transport;
    private final Exchange exchange;
    private final Map<String, ShardSet> hosted;
    private final Consumer<View> followers;
    private volatile boolean leaving;
    private volatile long overdueNanos; // written before leaving

    // The coordinator's thread only.
    private @Nullable OwnRow published;
    private long lastContactNanos;
    private long unbrokenSinceNanos;
    private boolean failing;

    Coordinator(
            Self self,
            LocalLease tenure,
            MemberTables tables,
            LatestView views,
            Transport transport,
            Exchange exchange,
            Map<String, ShardSet> hosted,
            Consumer<View> followers) {
        this.self = self;
        this.tenure = tenure;
        this.tables = tables;
        this.views = views;
        this.transport = transport;
        this.exchange = exchange;
        this.hosted = hosted;
        this.followers = followers;
        lastContactNanos = tenure.now();
        unbrokenSinceNanos = lastContactNanos - tenure.lengthNanos();
    }

    /** Has this node give up its shards, by force after the timeout. */
    void leave(Duration timeout) {
        overdueNanos = tenure.now() + timeout.toNanos();
        leaving = true;
        views.refresh();
    }

    boolean isLeaving() {
        return leaving;
    }

    @Override
    public void run() {
        while (views.awaitDemand(
                hosted.values().stream().anyMatch(ShardSet::isSettling) ? SETTLING_PERIOD_NANOS : PERIOD_NANOS)) {
            try {
                look();
                if (failing) {
                    log.info("The cluster's tables are in reach again");
                }
                failing = false;
            } catch (StoreException e) {
                if (!failing && !tenure.hasEnded()) {
                    log.warn("Cannot use the cluster's tables: {}", e.getMessage());
                }
                failing = true;
                views.holdOff(PERIOD_NANOS / 5);
            } catch (RuntimeException | Error e) { // a node with no coordinator would keep its shards for ever
                log.error("The coordinator failed, and tries again", e);
                views.holdOff(PERIOD_NANOS);
            }
        }
    }

    /** Reads, follows and writes, until there is nothing left to write. */
    void look() {
        for (boolean wrote = true; wrote && !tenure.hasEnded(); ) {
            long number = views.begin();
            var row = new OwnRow(tenure.node(), Set.copyOf(hosted.keySet()), leaving);
            boolean changed = !row.equals(published);
            if (changed) {
                tables.publish(
                        row.node(),
                        self.name(),
                        Addresses.format(self.address()),
                        self.identity().certificate(),
                        row.types(),
                        row.leaving());
            }
            View view = tables.read(number, row.node());
            boolean member = view.members().containsKey(row.node());
            published = member ? row : null;
            if (follow(view, member, row.leaving()) || changed) {
                exchange.announceChange();
            }
            wrote = member && write(view, row.leaving());
            if (wrote) {
                exchange.announceChange();
            } else {
                views.done(number);
            }
        }
    }

    /** Returns whether a shard has opened. */
    private boolean follow(View view, boolean member, boolean leavingNow) {
        exchange.become(view.self());
        transport.update(
                view.self(),
                member
                        ? view.members().values().stream()
                                .filter(other -> other.id() != view.self())
                                .map(Member::peer)
                                .toList()
                        : List.of());
        boolean opened = false;
        for (ShardSet shards : hosted.values()) {
            opened |= shards.follow(view, leavingNow, () -> leaving && tenure.now() - overdueNanos > 0);
        }
        exchange.follow(views.replace(view), view);
        followers.accept(view);
        return opened;
    }

    private boolean write(View view, boolean leavingNow) {
        boolean wrote = false;
        for (ShardSet shards : hosted.values()) {
            wrote |= shards.write(view, leavingNow);
        }
        return expireOthers() || wrote;
    }

    /** After an outage, or a pause or a late renewal of its own, a node gives the others a whole lease to renew. */
    private boolean expireOthers() {
        boolean lapsed = tables.hasLapsedNode();
        long now = tenure.now();
        if (failing || !tenure.isHeld() || now - lastContactNanos > PERIOD_NANOS + tenure.lengthNanos() / 2) {
            unbrokenSinceNanos = now;
        }
        lastContactNanos = now;
        if (!lapsed || now - unbrokenSinceNanos < tenure.lengthNanos()) {
            return false;
        }
        List<Long> dead = tables.expire();
        dead.forEach(node -> log.warn("Node {} has not renewed its lease, and is declared dead", node));
        return !dead.isEmpty();
    }
}
