package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.MemberTables;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.durable.spi.Address;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This node's shards of one type. There is no leader: each node releases what {@link RendezvousHashing} gives to another,
 * and claims what it gives to this one once that is free.
 *
 * <pre>
 * I1: a shard opens only after a view shows this incarnation as its owner.
 * I2: its row is released only after its entities have ended and their turns are stored (C2), and it is forgotten only
 *     after a view shows another claim or none. So a statement whose outcome is unknown is simply made again.
 * </pre>
 */
public final class ShardSet {
    /** How long a move waits for what the entities have sent to arrive. */
    static final long LONGEST_SETTLING_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Hosting host;
    private final Exchange exchange;
    private final MemberTables tables;
    private final LocalLease lease;
    private final Refusals refusals;
    private final AtomicReferenceArray<@Nullable Shard> shards =
            new AtomicReferenceArray<>(Address.SHARDS); // the coordinator writes it

    // The coordinator only.
    private final Map<Integer, BooleanSupplier> settling = new HashMap<>();
    private final BitSet assigned = new BitSet(); // the shards that belong here, by `assignedBy`
    private final View.Claim[] claims = new View.Claim[Address.SHARDS]; // those of `assignedBy`
    private View assignedBy = View.EMPTY;
    private boolean atRest; // this node has just its own shards by `assignedBy`, so most looks have nothing to do

    /** Creates an empty set. */
    public ShardSet(Hosting host, Exchange exchange, MemberTables tables, LocalLease lease) {
        this.host = host;
        this.exchange = exchange;
        this.tables = tables;
        this.lease = lease;
        this.refusals = new Refusals(
                host.type(),
                exchange.views(),
                exchange.mailContext().scheduler().timeouts());
    }

    /** Returns the entities. */
    public Hosting host() {
        return host;
    }

    /** Returns the shards in which this node has met data that it cannot read. */
    public Refusals refusals() {
        return refusals;
    }

    /** Returns a shard's endpoint, or null if this node does not have the shard. */
    public @Nullable LaneEndpoint endpoint(int shard) {
        return shard >= 0 && shard < Address.SHARDS ? shards.get(shard) : null;
    }

    /** Takes an ask that has had no effect, if it can follow its shard to the next owner. It never blocks. */
    public boolean handBack(ShardedPid<?> to, Envelope ask) {
        Shard shard = shards.get(to.address().shard());
        return shard != null && shard.handBack(to, ask);
    }

    /** Returns whether this node has no shard of the type. */
    public boolean isEmpty() {
        return IntStream.range(0, Address.SHARDS).allMatch(number -> shards.get(number) == null);
    }

    /**
     * Brings this node's shards in line with a view, without touching the tables. Coordinator only.
     *
     * @param overdue whether the time to leave is up
     * @return whether a shard has opened
     */
    public boolean follow(View view, boolean leaving, BooleanSupplier overdue) {
        assign(view);
        if (atRest && !leaving && !refusals.any()) {
            return false;
        }
        boolean late = overdue.getAsBoolean();
        List<Shard> moving = new ArrayList<>();
        List<Shard> kept = new ArrayList<>();
        var gained = new BitSet();
        for (int number = 0; number < Address.SHARDS; number++) {
            Shard shard = update(number, view.self());
            if (shard == null) {
                gained.set(number, claims[number].owner() == view.self());
            } else if (shard.phase == Shard.Phase.OPEN) {
                boolean unwanted = leaving || !assigned.get(number);
                if (shard.lost || late || (unwanted && mayMove(shard))) {
                    moving.add(shard);
                } else if (!unwanted && shard.isOffered() && refusals.isPublished(view, number)) {
                    kept.add(shard);
                }
            }
        }
        atRest = !leaving
                && !refusals.any()
                && IntStream.range(0, Address.SHARDS).allMatch(number -> isAtRest(number, view.self()));
        if (!moving.isEmpty()) {
            beginHandoff(moving, leaving, overdue);
        }
        if (!kept.isEmpty()) {
            exchange.sessions().refuseClosed();
            kept.forEach(Shard::keep);
        }
        if (!gained.isEmpty()) {
            open(gained, view);
        }
        return !gained.isEmpty() || !kept.isEmpty();
    }

    private boolean isAtRest(int number, long self) {
        Shard shard = shards.get(number);
        View.Claim claim = claims[number];
        return claim.settling() == View.NOBODY
                && (shard == null
                        ? !assigned.get(number) && claim.owner() != self
                        : assigned.get(number) && shard.phase == Shard.Phase.OPEN && shard.settled && !shard.lost);
    }

    @SuppressWarnings("ReferenceEquality") // see View
    private void assign(View view) {
        if (view.members() != assignedBy.members() || view.self() != assignedBy.self()) {
            atRest = false;
            List<Member> hosts = view.hosts(host.type());
            for (int number = 0; number < Address.SHARDS; number++) {
                assigned.set(number, RendezvousHashing.chooseMember(host.type(), number, hosts) == view.self());
            }
        }
        if (view.shards().get(host.type()) != assignedBy.shards().get(host.type()) || assignedBy == View.EMPTY) {
            atRest = false;
            Arrays.setAll(claims, number -> view.claim(host.type(), number));
        }
        assignedBy = view;
    }

    /** Notes what a shard's row says, and returns the shard unless this node does not have it. */
    private @Nullable Shard update(int number, long self) {
        Shard shard = shards.get(number);
        if (shard == null) {
            return null;
        }
        if (!shard.isUnder(claims[number]) || self != shard.incarnation) {
            shard.lost = true;
            if (shard.phase == Shard.Phase.DRAINED) {
                shards.set(number, null);
                return null;
            }
        }
        if (!shard.settled && claims[number].settling() == View.NOBODY) {
            shard.settled = true;
        }
        return shard;
    }

    private boolean mayMove(Shard shard) {
        return shard.isOffered()
                || (shard.settled && (shard.attempts == 0 || lease.now() - shard.nextAttemptNanos >= 0));
    }

    private void beginHandoff(List<Shard> moving, boolean leaving, BooleanSupplier overdue) {
        try {
            exchange.mailContext().fork(new Handoff(host, exchange, lease, moving, leaving, overdue));
        } catch (RuntimeException | Error e) { // the next look tries again
            moving.forEach(shard -> shard.phase = Shard.Phase.OPEN);
            throw e;
        }
    }

    private void open(BitSet gained, View view) {
        host.acquire(gained, view);
        gained.stream().forEach(number -> {
            var shard = new Shard(host, number, view.self(), claims[number].epoch(), lease, refusals);
            shard.settled = claims[number].settling() == View.NOBODY;
            shards.set(number, shard);
        });
    }

    /** Makes the changes to the shard table that are due, and returns whether there were any. Coordinator only. */
    public boolean write(View view, boolean leaving) {
        assign(view);
        if (atRest && settling.isEmpty()) {
            return false;
        }
        List<Integer> wanted = new ArrayList<>();
        Map<Integer, Long> drained = new TreeMap<>();
        List<Integer> settled = new ArrayList<>();
        settling.values().removeIf(BooleanSupplier::getAsBoolean);
        for (int number = 0; number < Address.SHARDS; number++) {
            Shard shard = shards.get(number);
            if (shard != null && shard.phase == Shard.Phase.DRAINED && !shard.lost) {
                drained.put(number, shard.epoch);
            } else if (shard == null && !leaving && claims[number].owner() == View.NOBODY && assigned.get(number)) {
                wanted.add(number);
            }
            if (claims[number].settling() == view.self() && !settling.containsKey(number)) {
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

    private void release(long self, Map<Integer, Long> epochs) {
        BooleanSupplier arrived = exchange.lanes().whenSettled(_ -> true);
        boolean unsettled = !arrived.getAsBoolean();
        long start = lease.now();
        if (unsettled) {
            BooleanSupplier over = () -> lease.now() - start > LONGEST_SETTLING_NANOS || arrived.getAsBoolean();
            epochs.keySet().forEach(number -> settling.put(number, over));
        }
        tables.release(self, host.type(), epochs, unsettled);
    }

    /** Returns whether something is under way that only a look can tell the end of. Coordinator only. */
    public boolean isSettling() {
        return !settling.isEmpty();
    }
}
