package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.remote.LaneEndpoint;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Wait;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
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
    private final LongPredicate leased;
    private final AtomicInteger entered = new AtomicInteger();

    Shard(Hosting host, int number, long incarnation, long epoch, LongPredicate leased) {
        this.host = host;
        this.number = number;
        this.incarnation = incarnation;
        this.epoch = epoch;
        this.leased = leased;
    }

    /** A claim that lands late can give this node the row again, in a new epoch, with no view in between. */
    boolean isUnder(View.Claim claim) {
        return claim.owner() == incarnation && claim.epoch() == epoch;
    }

    @Override
    public boolean isOpen() {
        return phase == Phase.OPEN && !lost && leased.test(incarnation);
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
            var mailContext = mailbox().mailContext();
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
