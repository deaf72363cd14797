package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.durable.store.Address;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * This node's shards of one type. There is no leader: each node releases what {@link RendezvousHashing} gives to another, and
 * claims what it gives to this one once that is free.
 *
 * <pre>
 * I1: a shard opens only after a view shows this incarnation as its owner.
 * I2: its row is released only after its entities have ended and their turns are stored (C2), and it is forgotten only
 *     after a view shows another claim or none. So a statement whose outcome is unknown is simply made again.
 * </pre>
 */
public final class ShardSet {
    /** How long a move waits for what the entities have sent to arrive. */
    public static final long LONGEST_SETTLING_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Hosting host;
    private final Exchange exchange;
    private final ViewSource views;
    private final MemberTables tables;
    private final LongPredicate leased;
    private final Map<Integer, Shard> shards = new ConcurrentHashMap<>(); // written by the coordinator
    private final Map<Integer, BooleanSupplier> settling = new HashMap<>(); // the coordinator only

    /** Creates an empty set. The predicate says whether an incarnation is this node's, with a lease that still runs. */
    public ShardSet(Hosting host, Exchange exchange, ViewSource views, MemberTables tables, LongPredicate leased) {
        this.host = host;
        this.exchange = exchange;
        this.views = views;
        this.tables = tables;
        this.leased = leased;
    }

    /** Returns the entities. */
    public Hosting host() {
        return host;
    }

    /** Returns a shard's door, or null if this node does not have it. */
    public @Nullable LaneEndpoint door(int shard) {
        return shards.get(shard);
    }

    /** Returns whether this node has no shard of the type. */
    public boolean isEmpty() {
        return shards.isEmpty();
    }

    /**
     * Brings this node's shards in line with a view, without touching the tables. Coordinator only.
     *
     * @param overdue whether the time to leave is up
     * @return whether a shard has opened
     */
    public boolean follow(View view, boolean leaving, BooleanSupplier overdue) {
        List<Long> hosts = view.hosts(host.type());
        List<Shard> moving = new ArrayList<>();
        var gained = new BitSet();
        for (int number = 0; number < Address.SHARDS; number++) {
            View.Claim claim = view.claim(host.type(), number);
            Shard shard = shards.get(number);
            if (shard != null && (!shard.isUnder(claim) || view.self() != shard.incarnation)) {
                shard.lost = true;
                if (shard.phase == Shard.Phase.DRAINED) {
                    shards.remove(number);
                    shard = null;
                }
            }
            if (shard == null && claim.owner() == view.self()) {
                gained.set(number);
            }
            if (shard != null && claim.settling() == View.NOBODY) {
                shard.settled = true;
            }
            if (shard != null && shard.phase == Shard.Phase.OPEN) {
                boolean rested = shard.attempts == 0 || now() - shard.nextAttemptNanos >= 0;
                boolean unwanted = leaving || RendezvousHashing.choose(host.type(), number, hosts) != view.self();
                if (shard.lost || overdue.getAsBoolean() || (unwanted && rested && shard.settled)) {
                    moving.add(shard);
                }
            }
        }
        if (!moving.isEmpty()) {
            exchange.mailContext().fork(new Handoff(host, exchange, views, moving, leaving, overdue));
        }
        if (!gained.isEmpty()) {
            open(gained, view);
        }
        return !gained.isEmpty();
    }

    private void open(BitSet gained, View view) {
        host.acquire(gained, view);
        gained.stream().forEach(number -> {
            View.Claim claim = view.claim(host.type(), number);
            var shard = new Shard(host, number, view.self(), claim.epoch(), leased);
            shard.settled = claim.settling() == View.NOBODY;
            shards.put(number, shard);
        });
    }

    /** Makes the changes to the shard table that are due, and returns whether there were any. Coordinator only. */
    public boolean write(View view, boolean leaving) {
        List<Long> hosts = view.hosts(host.type());
        List<Integer> wanted = new ArrayList<>();
        List<Shard> drained = new ArrayList<>();
        List<Integer> settled = new ArrayList<>();
        settling.values().removeIf(BooleanSupplier::getAsBoolean);
        for (int number = 0; number < Address.SHARDS; number++) {
            View.Claim claim = view.claim(host.type(), number);
            Shard shard = shards.get(number);
            if (shard != null && shard.phase == Shard.Phase.DRAINED && !shard.lost) {
                drained.add(shard);
            } else if (shard == null
                    && !leaving
                    && claim.owner() == View.NOBODY
                    && RendezvousHashing.choose(host.type(), number, hosts) == view.self()) {
                wanted.add(number);
            }
            if (claim.settling() == view.self() && !settling.containsKey(number)) {
                settled.add(number);
            }
        }
        if (!settled.isEmpty()) {
            tables.settled(view.self(), host.type(), settled);
        }
        if (!drained.isEmpty()) {
            release(view.self(), drained);
        }
        if (!wanted.isEmpty()) {
            tables.claim(view.self(), host.type(), wanted);
        }
        return !settled.isEmpty() || !drained.isEmpty() || !wanted.isEmpty();
    }

    private void release(long self, List<Shard> drained) {
        BooleanSupplier arrived = exchange.mark(_ -> true);
        boolean unsettled = !arrived.getAsBoolean();
        long start = now();
        if (unsettled) {
            BooleanSupplier over = () -> now() - start > LONGEST_SETTLING_NANOS || arrived.getAsBoolean();
            drained.forEach(shard -> settling.put(shard.number, over));
        }
        tables.release(
                self,
                host.type(),
                drained.stream().map(shard -> shard.number).toList(),
                drained.stream().mapToLong(shard -> shard.epoch).toArray(),
                unsettled);
    }

    /** Returns whether something is under way that only a look can tell the end of. Coordinator only. */
    public boolean isSettling() {
        return !settling.isEmpty();
    }

    private long now() {
        return exchange.mailContext().scheduler().timeouts().nanoTime();
    }
}
