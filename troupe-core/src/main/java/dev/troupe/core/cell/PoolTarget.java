package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Props;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.FanOut;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A pool's address. The members are the children of an actor that gets no mail, and stops with the last of them. */
final class PoolTarget<T> extends Target<T> {
    private static final Actor<Object> SILENT = (_, _) -> {};
    private static final Props<Object> PARENT = Props.of(() -> SILENT).supervisor(_ -> Decision.escalate());

    private final PoolPlan<T> pool;
    private final Cell<?> parent;
    private final List<Cell<T>> members;
    private final AtomicLong sent = new AtomicLong();

    private PoolTarget(PoolPlan<T> pool, Cell<?> parent, List<Cell<T>> members) {
        this.pool = pool;
        this.parent = parent;
        this.members = members;
    }

    /** Returns whether a running actor is the parent of a pool, even one that has yet to get all its members. */
    static boolean isParent(Cell<?> cell) {
        return SILENT.equals(cell.instance);
    }

    static <T> PoolTarget<T> start(Family family, String name, PoolPlan<T> pool) {
        Cell<?> parent = family.spawn(name, PARENT);
        Family children = parent.extras().children();
        var members = new ArrayList<Cell<T>>(pool.size());
        try {
            while (members.size() < pool.size()) {
                members.add(children.spawn(Integer.toString(members.size()), pool.members()));
            }
        } finally {
            if (!children.becomePool() || members.size() < pool.size()) {
                parent.requestStop(false);
            }
            if (parent.isClosed()) {
                children.close(false); // it may have stopped before it had any
            }
        }
        return new PoolTarget<>(pool, parent, List.copyOf(members));
    }

    @Override
    public boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        while (true) {
            Cell<T> member;
            try {
                member = pick(envelope);
            } catch (Throwable e) {
                envelope.discard(this, DeadLetter.Reason.CRASHED, e);
                throw e;
            }
            if (member == null) {
                envelope.discard(this, DeadLetter.Reason.STOPPED, parent.pendingCrash());
                return false;
            } else if (pool.routing() == PoolPlan.Routing.BROADCAST) {
                return broadcast(member, envelope, maxWaitNanos, context);
            }
            LocalActor.Offer offer = member.put(envelope, maxWaitNanos, context);
            if (offer == LocalActor.Offer.QUEUED || offer == LocalActor.Offer.FULL) {
                return offer == LocalActor.Offer.QUEUED || member.refuse(envelope, offer);
            }
        }
    }

    private boolean broadcast(Cell<T> first, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        List<Cell<T>> open = members.stream()
                .filter(member -> member.equals(first) || !member.isClosed())
                .toList();
        long start = mailContext().scheduler().timeouts().nanoTime();
        return FanOut.send(envelope, open, mailContext(), (member, copy) -> {
            long left = maxWaitNanos <= 0 || maxWaitNanos == FOREVER
                    ? maxWaitNanos
                    : Math.max(
                            0,
                            maxWaitNanos - (mailContext().scheduler().timeouts().nanoTime() - start));
            return member.deliver(copy, left, context);
        });
    }

    /** Returns a member that takes mail, or null if there is none. */
    private @Nullable Cell<T> pick(Envelope envelope) {
        if (parent.isClosed()) {
            return null;
        }
        return switch (pool.routing()) {
            case ROUND_ROBIN, BROADCAST -> nextInTurn();
            case LEAST_LOADED -> leastLoaded();
            case CONSISTENT_HASH -> byKey(envelope);
        };
    }

    private @Nullable Cell<T> nextInTurn() {
        for (int tries = 0; tries < members.size(); tries++) {
            Cell<T> member = members.get(Math.floorMod(sent.getAndIncrement(), members.size()));
            if (!member.isClosed()) {
                return member;
            }
        }
        return leastLoaded(); // other senders may have taken every open member's turn
    }

    private @Nullable Cell<T> leastLoaded() {
        Cell<T> best = null;
        int bestLoad = Integer.MAX_VALUE;
        int first = Math.floorMod(sent.getAndIncrement(), members.size()); // so that ties go round
        for (int i = 0; i < members.size() && bestLoad > 0; i++) {
            Cell<T> member = members.get((first + i) % members.size());
            int load = member.isIdle() ? 0 : member.backlog() + 1;
            if (load < bestLoad && !member.isClosed()) {
                best = member;
                bestLoad = load;
            }
        }
        return best;
    }

    /** Each key has its own fixed sequence of members, and takes the first of them that is open. */
    @SuppressWarnings("unchecked") // Pid<T> admits only a T
    private @Nullable Cell<T> byKey(Envelope envelope) {
        Object key = pool.key().apply((T) envelope.payload());
        var sequence = new SplittableRandom(Objects.requireNonNull(key, "A pool's key function returned null")
                .hashCode());
        do {
            Cell<T> member = members.get(sequence.nextInt(members.size()));
            if (!member.isClosed()) {
                return member;
            }
        } while (!isClosed());
        return null;
    }

    @Override
    public void stop(boolean afterMail, Watcher watcher) {
        members.forEach(member -> member.requestStop(afterMail));
        parent.watch(watcher);
    }

    @Override
    public Runnable watch(Watcher watcher) {
        return parent.watch(watcher);
    }

    @Override
    public int backlog() {
        return Math.clamp(members.stream().mapToLong(Cell::backlog).sum(), 0, Integer.MAX_VALUE);
    }

    @Override
    public boolean isFull() {
        return pool.routing() == PoolPlan.Routing.LEAST_LOADED
                ? members.stream().allMatch(Cell::isFull)
                : members.stream().anyMatch(Cell::isFull);
    }

    @Override
    public boolean isClosed() {
        return members.stream().allMatch(Cell::isClosed);
    }

    @Override
    public MailContext mailContext() {
        return parent.mailContext();
    }

    @Override
    public String path() {
        return parent.path();
    }
}
