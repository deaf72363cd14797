package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.cluster.remote.ShardedPid;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.durable.codec.NewerReleaseException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One claim of one shard by this node.
 *
 * <pre>
 *   OPEN --begin--> DRAINING --its entities have ended--> DRAINED --the row is released--> forgotten
 *     ^----reopen------+
 *
 * I1: mail reaches an entity only between enter and exit, and enter succeeds only while the shard is OPEN. A sender
 *     counts itself in and then reads the phase; a handoff writes the phase and then reads the count.
 * I2: a shard in which this node has met a newer release's data is `offered`, and takes no mail, until the coordinator
 *     has published that. Then it moves, or stays because every host has refused it (C5).
 * I3: an ask that is handed back returns to its sender before the shard's row is released, or the shard opens again.
 * </pre>
 */
final class Shard implements LaneEndpoint {
    enum Phase {
        OPEN,
        DRAINING,
        DRAINED
    }

    final int number;
    final long incarnation;
    final long epoch;
    volatile Phase phase = Phase.OPEN; // the coordinator leaves OPEN, and that shard's handoff leaves DRAINING
    volatile boolean settled;
    volatile boolean lost; // the row is no longer this node's, so there is no going back to OPEN

    // Written by a handoff before it reopens the shard.
    int attempts;
    long nextAttemptNanos;

    private final Hosting host;
    private final LocalLease lease;
    private final Refusals refusals;
    private final AtomicInteger entered = new AtomicInteger();

    // Written under this.
    private final List<HandedBack> handedBack = new ArrayList<>();
    private volatile boolean offered;
    private boolean emptied; // its entities have ended, and their asks have been returned

    private record HandedBack(ShardedPid<?> to, Envelope ask) {}

    Shard(Hosting host, int number, long incarnation, long epoch, LocalLease lease, Refusals refusals) {
        this.host = host;
        this.number = number;
        this.incarnation = incarnation;
        this.epoch = epoch;
        this.lease = lease;
        this.refusals = refusals;
    }

    /** A claim that lands late can give this node the row again, in a new epoch, with no view in between. */
    boolean isUnder(View.Claim claim) {
        return claim.owner() == incarnation && claim.epoch() == epoch;
    }

    @Override
    public boolean isOpen() {
        return phase == Phase.OPEN && !lost && !offered && lease.isHeldBy(incarnation);
    }

    @Override
    public boolean enter() {
        entered.incrementAndGet();
        if (isOpen()) {
            return true;
        }
        exit();
        return false;
    }

    @Override
    public void exit() {
        entered.decrementAndGet();
    }

    boolean isEntered() {
        return entered.get() > 0;
    }

    @Override
    public Recipient find(String id, int tag) {
        if (!settled && isEntered()) {
            host.interpose(id, new Gate());
        }
        return new Recipient(host.entity(id), host.format());
    }

    @Override
    public void storedFirst(String id, long commit) {
        host.storedFirst(id, commit);
    }

    @Override
    public boolean closeForUnreadable(String id, Throwable cause) {
        if (!host.followsNewerData() || !NewerReleaseException.isCauseOf(cause)) {
            return false;
        }
        synchronized (this) {
            if (phase == Phase.OPEN && !offered && refusals.isLeftWith(number)) {
                return false;
            }
            offered = true;
        }
        refusals.add(number, id, cause);
        return true;
    }

    boolean isOffered() {
        return offered;
    }

    /** Takes an ask that has had no effect, to return it to its sender. Returns false if the shard is not about to move. */
    synchronized boolean handBack(ShardedPid<?> to, Envelope ask) {
        boolean moving = (offered || phase == Phase.DRAINING) && !emptied && !lost && !lease.isFenced(incarnation);
        return moving && handedBack.add(new HandedBack(to, ask));
    }

    /** Returns the asks of entities that have ended. The conditions hold once their senders have them. */
    List<BooleanSupplier> returnLastAsks() {
        synchronized (this) {
            emptied = true;
        }
        return returnAsks();
    }

    /** Opens an offered shard again. The asks that waited for that decision come once more, and then fail. */
    void keep() {
        while (true) {
            var _ = returnAsks();
            synchronized (this) {
                if (handedBack.isEmpty()) {
                    offered = false;
                    return;
                }
            }
        }
    }

    private List<BooleanSupplier> returnAsks() {
        List<HandedBack> asks;
        synchronized (this) { // not held below, since a lane may hand back an ask under its own lock
            asks = List.copyOf(handedBack);
            handedBack.clear();
        }
        return asks.reversed().stream()
                .map(it -> it.to().handBack(this, it.ask()))
                .toList();
    }

    /**
     * Holds an entity back until what it sent from its last node has arrived, so that what it sends from here comes later
     * (G2). Its mail is accepted meanwhile, or two shards that move at once could wait for each other.
     */
    private final class Gate extends Envelope implements Wait {
        Gate() {
            super(null, null);
        }

        @Override
        public @Nullable Object open() {
            var mailContext = receiver().mailContext();
            if (ThreadContext.current()
                            .await(
                                    mailContext,
                                    this,
                                    mailContext.scheduler().timeouts().nanoTime(),
                                    2 * ShardSet.LONGEST_SETTLING_NANOS)
                    == Outcome.TIMEOUT) {
                settled = true; // that node is out of reach
            }
            return null;
        }

        @Override
        public boolean getAsBoolean() {
            return settled || lost;
        }

        @Override
        public String describe() {
            return "what it sent from its last node to arrive";
        }
    }
}
