package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.core.schedule.Scheduler;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to empty some shards, on a thread of its own. Each shard's entities end as soon as all are idle.
 *
 * <p>An entity may be waiting for an answer from a shard that is closed too, here or elsewhere. So a shard that stays busy
 * opens again, which loses nothing, and is tried later with more patience. Only when it must go are its entities stopped
 * ahead of their mail.
 */
final class Handoff implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Handoff.class);
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MOST_DOUBLINGS = 5;
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Hosting host;
    private final Exchange exchange;
    private final ViewSource views;
    private final Scheduler scheduler;
    private final Map<Integer, Shard> shards = new HashMap<>();
    private final boolean leaving;
    private final BooleanSupplier overdue;

    Handoff(
            Hosting host,
            Exchange exchange,
            ViewSource views,
            List<Shard> shards,
            boolean leaving,
            BooleanSupplier overdue) {
        this.host = host;
        this.exchange = exchange;
        this.views = views;
        this.scheduler = exchange.mailContext().scheduler();
        this.leaving = leaving;
        this.overdue = overdue;
        for (Shard shard : shards) {
            shard.phase = Shard.Phase.DRAINING;
            this.shards.put(shard.number, shard);
        }
    }

    @Override
    public void run() {
        exchange.refuseClosed();
        var left = new BitSet();
        shards.keySet().forEach(left::set);
        long start = now();
        int attempts =
                shards.values().stream().mapToInt(shard -> shard.attempts).min().orElse(0);
        long patience = jittered(FIRST_PATIENCE_NANOS << Math.min(attempts, MOST_DOUBLINGS));
        while (true) {
            long lookedAt = now();
            releaseIdle(left);
            if (left.isEmpty()) {
                return;
            } else if (overdue.getAsBoolean() || left.stream().anyMatch(number -> shard(number).lost)) {
                force(left);
                return;
            } else if (now() - start > patience) {
                reopen(left, leaving ? jittered(FIRST_PATIENCE_NANOS / 2) : 2 * patience);
                return;
            }
            scheduler.park(Math.max(LOOK_NANOS, now() - lookedAt)); // a look visits every entity of the type
        }
    }

    private void releaseIdle(BitSet left) {
        var idle = new BitSet();
        left.stream().filter(number -> !shard(number).isEntered()).forEach(idle::set);
        idle.andNot(host.busy());
        if (!idle.isEmpty()) {
            left.andNot(idle);
            host.release(idle, true, this::drained);
        }
    }

    private void force(BitSet left) {
        log.warn("Stopping the busy entities in {} shards of {} ahead of their mail", left.cardinality(), host.type());
        host.release(left, false, _ -> {});
        while (left.stream().anyMatch(number -> shard(number).isEntered())) {
            scheduler.park(LOOK_NANOS);
        }
        host.release(left, false, this::drained); // a sender that was waiting for room may have started one again
    }

    private void reopen(BitSet left, long restNanos) {
        log.info("{} shards of {} are busy, so they stay on this node for now", left.cardinality(), host.type());
        left.stream().mapToObj(this::shard).forEach(shard -> {
            shard.attempts++;
            shard.nextAttemptNanos = now() + restNanos;
            shard.phase = Shard.Phase.OPEN;
        });
        exchange.reroute();
        exchange.announceChange();
    }

    private void drained(int number) {
        shard(number).phase = Shard.Phase.DRAINED;
        views.refresh();
    }

    private Shard shard(int number) {
        return Objects.requireNonNull(shards.get(number));
    }

    private long jittered(long nanos) {
        return scheduler.random().nextLong(nanos, nanos + nanos / 2);
    }

    private long now() {
        return scheduler.timeouts().nanoTime();
    }
}
