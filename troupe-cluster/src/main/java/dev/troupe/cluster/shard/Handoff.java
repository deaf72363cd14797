package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.Scheduler;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to empty some shards, on a thread of its own. Each shard goes through three steps at its own pace:
 *
 * <ol>
 *   <li><em>Closed</em>: it takes no mail, and waits until its entities are idle. An entity may be waiting for an answer from
 *       a shard that is closed too. So a shard that stays busy opens again, which loses nothing, and is tried later with
 *       more patience. Only when it must go are its entities stopped ahead of their mail.
 *   <li><em>Stopping</em>: its entities finish their mail and end. Durable ones get a second for that. Then their backlog
 *       stays in the store and their asks are handed back, so that one entity does not hold up its neighbours.
 *   <li><em>Flushing</em>: what they sent, and the asks that were handed back, reach the other nodes.
 * </ol>
 */
final class Handoff implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Handoff.class);
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MOST_DOUBLINGS = 5;
    private static final long HURRY_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private record Flushing(List<Shard> shards, List<BooleanSupplier> conditions, long sinceNanos) {}

    private final Hosting host;
    private final Exchange exchange;
    private final LocalLease lease;
    private final Scheduler scheduler;
    private final Map<Integer, Shard> shards = new HashMap<>();
    private final boolean leaving;
    private final BooleanSupplier overdue;
    private final long startNanos;
    private final long patienceNanos;
    private final Queue<Integer> ended = new ConcurrentLinkedQueue<>(); // stopping shards whose entities have ended

    // The handoff's thread only.
    private final BitSet closed = new BitSet();
    private final BitSet stopping = new BitSet();
    private final List<Flushing> flushing = new ArrayList<>();
    private boolean announced;
    private boolean forced;
    private boolean hurried;
    private long stoppingSinceNanos;

    /** Closes the shards. */
    Handoff(
            Hosting host,
            Exchange exchange,
            LocalLease lease,
            List<Shard> moving,
            boolean leaving,
            BooleanSupplier overdue) {
        this.host = host;
        this.exchange = exchange;
        this.lease = lease;
        this.scheduler = exchange.mailContext().scheduler();
        this.leaving = leaving;
        this.overdue = overdue;
        int attempts = moving.stream().mapToInt(shard -> shard.attempts).min().orElse(0);
        patienceNanos = jittered(FIRST_PATIENCE_NANOS << Math.min(attempts, MOST_DOUBLINGS));
        startNanos = lease.now();
        for (Shard shard : moving) {
            shards.put(shard.number, shard);
            closed.set(shard.number);
        }
        moving.forEach(shard -> shard.phase = Shard.Phase.DRAINING);
    }

    @Override
    public void run() {
        RuntimeLoop.run(scheduler, "a handoff", this::goesOn, this::look);
    }

    private boolean goesOn() {
        return !(closed.isEmpty() && stopping.isEmpty() && flushing.isEmpty()) && !lease.hasEnded();
    }

    private void look() {
        long lookedAt = lease.now();
        if (!announced) {
            exchange.sessions().refuseClosed();
            announced = true;
        }
        if (!closed.isEmpty()) {
            stopOrReopen();
        }
        if (!stopping.isEmpty() && !hurried && lookedAt - stoppingSinceNanos > HURRY_AFTER_NANOS) {
            host.hurry((BitSet) stopping.clone());
            hurried = true;
        }
        flushEnded();
        if (flushing.removeIf(this::finish)) {
            exchange.views().refresh();
        }
        if (goesOn()) { // a look may visit every entity of the type, so it takes at most half of the time
            long pause = Math.clamp((lookedAt - startNanos) / 8, LOOK_NANOS, LONGEST_LOOK_NANOS);
            scheduler.park(Math.max(pause, lease.now() - lookedAt));
        }
    }

    private void stopOrReopen() {
        stopIdle();
        if (closed.isEmpty() || forced) {
            return;
        }
        if (overdue.getAsBoolean() || closed.stream().anyMatch(number -> shard(number).lost)) {
            log.warn(
                    "Stopping the busy entities in {} shards of {} ahead of their mail",
                    closed.cardinality(),
                    host.type());
            host.release((BitSet) closed.clone(), false, _ -> {}); // a sender that waits for room may start one again
            forced = true;
        } else if (lease.now() - startNanos > patienceNanos) {
            reopen(leaving ? jittered(FIRST_PATIENCE_NANOS / 2) : 2 * patienceNanos);
        }
    }

    private void stopIdle() {
        var idle = new BitSet();
        closed.stream().filter(number -> !shard(number).isEntered()).forEach(idle::set);
        if (!forced) {
            idle.andNot(host.busy());
        }
        if (!idle.isEmpty()) {
            Thread self = Thread.currentThread();
            host.release(idle, !forced, number -> {
                ended.add(number);
                scheduler.unpark(self);
            });
            stopping.or(idle);
            closed.andNot(idle);
            stoppingSinceNanos = lease.now();
            hurried = false;
        }
    }

    private void reopen(long restNanos) {
        log.info("{} shards of {} are busy, so they stay on this node for now", closed.cardinality(), host.type());
        closed.stream().mapToObj(this::shard).forEach(shard -> {
            shard.attempts++;
            shard.nextAttemptNanos = lease.now() + restNanos;
            shard.phase = Shard.Phase.OPEN;
        });
        closed.clear();
        exchange.lanes().reroute();
        exchange.sessions().announceChange();
    }

    private void flushEnded() {
        List<Integer> numbers = List.copyOf(ended);
        List<Shard> empty = numbers.stream()
                .distinct()
                .filter(stopping::get)
                .map(this::shard)
                .toList();
        if (!empty.isEmpty()) {
            var conditions = new ArrayList<BooleanSupplier>();
            empty.forEach(shard -> conditions.addAll(shard.returnLastAsks()));
            conditions.add(host.whenReleasable());
            flushing.add(new Flushing(empty, conditions, lease.now()));
            empty.forEach(shard -> stopping.clear(shard.number));
        }
        numbers.forEach(_ -> ended.remove()); // last, so that a look that fails loses none
    }

    private boolean finish(Flushing batch) {
        batch.conditions().removeIf(BooleanSupplier::getAsBoolean);
        boolean over =
                batch.conditions().isEmpty() || lease.now() - batch.sinceNanos() > ShardSet.LONGEST_SETTLING_NANOS;
        if (over) {
            batch.shards().forEach(shard -> shard.phase = Shard.Phase.DRAINED);
        }
        return over;
    }

    private Shard shard(int number) {
        return Objects.requireNonNull(shards.get(number));
    }

    private long jittered(long nanos) {
        return scheduler.random().nextLong(nanos, nanos + nanos / 2);
    }
}
