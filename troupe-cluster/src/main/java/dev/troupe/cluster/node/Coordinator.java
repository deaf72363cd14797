package dev.troupe.cluster.node;

import dev.troupe.Backoff;
import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewReader;
import dev.troupe.cluster.net.Peer;
import dev.troupe.cluster.net.Transport;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.shard.HostedTypes;
import dev.troupe.cluster.shard.ShardSet;
import dev.troupe.core.spi.thread.Retry;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.sql.Database;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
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
    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(50), Duration.ofMillis(500));

    /** What this node says of itself that never changes. */
    record Self(String name, SocketAddress address) {}

    private final Self self;
    private final LocalLease lease;
    private final MemberTables tables;
    private final LatestView views;
    private final Transport transport;
    private final Exchange exchange;
    private final HostedTypes hosted;
    private final Consumer<View> followers;
    private volatile boolean leaving;
    private volatile long overdueNanos; // written before leaving

    // The coordinator's thread only.
    private final ViewReader reader;
    private final FailureDetector detector;
    private final Retry retry;
    private @Nullable Member published;
    private long revision;

    Coordinator(
            Self self,
            LocalLease lease,
            Database database,
            LatestView views,
            Transport transport,
            Exchange exchange,
            HostedTypes hosted,
            Consumer<View> followers) {
        this.self = self;
        this.lease = lease;
        this.tables = new MemberTables(database);
        this.reader = new ViewReader(database);
        this.views = views;
        this.transport = transport;
        this.exchange = exchange;
        this.hosted = hosted;
        this.followers = followers;
        detector = new FailureDetector(lease, PERIOD_NANOS, exchange.sessions()::isDown);
        retry = new Retry(exchange.mailContext().scheduler(), BACKOFF, log, "use the cluster's tables");
    }

    /** Has this node give up its shards, by force after the timeout. */
    void leave(Duration timeout) {
        overdueNanos = lease.now() + timeout.toNanos();
        leaving = true;
        views.refresh();
    }

    boolean isLeaving() {
        return leaving;
    }

    @Override
    public void run() {
        RuntimeLoop.run(exchange.mailContext().scheduler(), "the coordinator", () -> !lease.hasEnded(), this::round);
    }

    private void round() {
        if (retry.failures() == 0) {
            views.awaitDemand(
                    hosted.all().stream().anyMatch(ShardSet::isSettling) ? SETTLING_PERIOD_NANOS : PERIOD_NANOS);
        }
        try {
            look();
            retry.succeeded();
        } catch (StoreException e) {
            if (!lease.hasEnded()) {
                retry.pauseAfter(e, lease::hasEnded);
            }
        }
    }

    /** Reads, follows and writes, until there is nothing left to write. */
    void look() {
        for (boolean wrote = true; wrote && !lease.hasEnded(); ) {
            long number = views.begin();
            resignIfBroken();
            var row = new Member(
                    new Peer(lease.node(), self.address(), ByteBuffer.wrap(transport.certificate())),
                    self.name(),
                    hosted.offer(leaving));
            boolean changed = !row.equals(published);
            if (changed) {
                tables.publish(row, ++revision);
            }
            View view = reader.read(number, row.id());
            published = view.includesSelf() ? row : null;
            if (follow(view, row.offer().leaving()) || changed) {
                exchange.sessions().announceChange();
            }
            wrote = view.includesSelf() && write(view, row.offer().leaving());
            if (wrote) {
                exchange.sessions().announceChange();
            } else {
                views.done(number);
            }
        }
    }

    /** Neither end of a link that has lost a packet knows what the other has had. Both know how to deal with a death. */
    private void resignIfBroken() {
        exchange.sessions().breakage().ifPresent(cause -> {
            tables.resign(exchange.incarnations().self());
            log.error(
                    "A link of node {} has lost a packet, so the node joins again",
                    exchange.incarnations().self(),
                    cause);
        });
    }

    /** Returns whether a shard has opened. */
    private boolean follow(View view, boolean leavingNow) {
        exchange.incarnations().become(view.self());
        transport.update(
                view.self(),
                view.members().values().stream()
                        .filter(other -> view.includesSelf() && other.id() != view.self())
                        .map(Member::peer)
                        .toList());
        boolean opened = false;
        for (ShardSet shards : hosted.all()) {
            opened |= shards.follow(view, leavingNow, () -> leaving && lease.now() - overdueNanos > 0);
        }
        exchange.lanes().follow(views.replace(view), view);
        followers.accept(view);
        return opened;
    }

    private boolean write(View view, boolean leavingNow) {
        boolean wrote = false;
        for (long node : detector.dead(view, retry.failures() > 0)) {
            if (tables.expire(node)) {
                log.warn("Node {} has not renewed its lease, and is declared dead", node);
                wrote = true;
            }
        }
        for (ShardSet shards : hosted.all()) {
            wrote |= shards.write(view, leavingNow);
        }
        return wrote;
    }
}
