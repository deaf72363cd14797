package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * This node's mail to one shard, or to one other node's actors, in order. Nobody forwards: the lane keeps each envelope
 * until it is accepted, and sends again what was refused, to whoever owns the shard by then.
 *
 * <pre>
 * I1: envelopes leave the queue in the order in which they entered, unless they are given up (G2).
 * I2: nothing counts as sent unless `session` is open. The route changes only when that node refuses the lane or is
 *     gone, so two nodes never have mail of one lane at once.
 * I3: `local` is set only while the lane is empty, so a sender may deliver through it without the lock.
 * I4: a receiver takes all that it is sent and says when a mailbox is full. So a slow actor never fills the lane, and
 *     its mailbox is exceeded by at most one window for each sending node.
 * I5: an ask that is handed back goes ahead of the queue, but only if no later owner has had mail of this lane.
 * </pre>
 */
public final class Lane {
    static final int WINDOW = 2_048;
    static final int WINDOW_BYTES = 2 << 20;
    static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(30);

    final int number;
    private final Exchange exchange;
    private final Destination destination;
    private volatile @Nullable LaneEndpoint local; // written under this

    // Guarded by this.
    private final LaneQueue queue;
    private final LostWakeUps lostWakeUps;
    private final Map<String, PeerSession> crowded = new HashMap<>(); // full recipients, and the node that said so
    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private @Nullable PeerSession session;
    private boolean open;
    private @Nullable Object lastReceiver; // the session or local endpoint that the lane was last open to
    private @Nullable String whyClosed;
    private long triedNode;
    private long triedView;

    Lane(Exchange exchange, int number, Destination destination) {
        this.exchange = exchange;
        this.number = number;
        this.destination = destination;
        this.queue = new LaneQueue(exchange);
        this.lostWakeUps = new LostWakeUps(exchange);
    }

    // ---- Senders

    /** Takes over an envelope; see {@link Target#deliver}. */
    boolean send(RoutedPid<?> to, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        EncodedEnvelope mail = null;
        long start = 0;
        for (boolean waited = false; ; waited = true) {
            LaneEndpoint endpoint = local;
            if (endpoint != null && endpoint.enter()) {
                try {
                    if (mail != null) {
                        mail.withdraw();
                    }
                    return deliverHere(endpoint, to, envelope, maxWaitNanos, context);
                } finally {
                    endpoint.exit();
                }
            }
            if (mail == null) {
                mail = to.encode(number, envelope);
                mail.awaitsHost = envelope instanceof Ask<?>
                        && context.actor() == null
                        && context.isInside(exchange.mailContext());
            }
            Waiter waiter;
            synchronized (this) {
                if (session == null) {
                    route();
                }
                if (whyClosed != null) {
                    mail.reject(DeadLetter.Reason.UNREACHABLE, whyClosed);
                    return false;
                } else if (local != null) {
                    continue;
                } else if (hasRoom(to.key()) || mayExceedWindow(mail, maxWaitNanos)) {
                    enqueue(mail, waited);
                    return true;
                }
                waiter = new Waiter(to);
                waiters.add(waiter);
            }
            start = waited ? start : exchange.nanoTime();
            if (!awaitRoom(waiter, mail, start, maxWaitNanos == Target.FOREVER ? STALL_NANOS : maxWaitNanos, context)) {
                return false;
            }
        }
    }

    private boolean deliverHere(
            LaneEndpoint endpoint, RoutedPid<?> to, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        if (lostWakeUps.isActive() && envelope instanceof Ask<?>) {
            synchronized (this) { // so that the entity has heard before another sender's ask relies on that
                long commit = lostWakeUps.commitFor(to.key());
                if (commit != 0) {
                    endpoint.storedFirst(to.key(), commit);
                }
            }
        }
        return to.deliverHere(endpoint, envelope, maxWaitNanos, context);
    }

    private boolean awaitRoom(
            Waiter waiter, EncodedEnvelope mail, long start, long maxWaitNanos, ThreadContext context) {
        Wait.Outcome outcome = maxWaitNanos > 0
                ? context.await(exchange.mailContext(), waiter, start, maxWaitNanos)
                : Wait.Outcome.TIMEOUT;
        DeadLetter.Reason reason;
        synchronized (this) {
            waiters.remove(waiter);
            if (outcome == Wait.Outcome.OVER) {
                return true;
            }
            long wakeUp = mail.to.wakeUpCommit(mail.envelope);
            if (wakeUp != 0) {
                lostWakeUps.dropped(wakeUp);
            }
            boolean reachable = open && session != null && session.link().isConnected();
            reason = outcome == Wait.Outcome.INTERRUPTED
                    ? DeadLetter.Reason.INTERRUPTED
                    : reachable ? DeadLetter.Reason.MAILBOX_FULL : DeadLetter.Reason.UNREACHABLE;
        }
        mail.giveUp(reason);
        return false;
    }

    /** What must not wait, such as a topic's message, gets a larger bound. A watch is never refused (G5). */
    private boolean mayExceedWindow(EncodedEnvelope mail, long maxWaitNanos) {
        return maxWaitNanos < 0
                && (mail.envelope instanceof ControlAsk.Pending
                        || (queue.bytes() < Link.SOFT_LIMIT_BYTES && isBelow(Link.HARD_LIMIT_BYTES)));
    }

    private boolean hasRoom(String id) {
        return queue.size() < WINDOW
                && queue.bytes() < WINDOW_BYTES
                && (crowded.isEmpty() || !crowded.containsKey(id))
                && isBelow(Link.SOFT_LIMIT_BYTES);
    }

    /** Checks what this lane shares with others: its link's queue, or the room for mail that has no route. */
    private boolean isBelow(long linkLimit) {
        PeerSession to = flowing();
        return to != null
                ? to.link().queuedBytes() < linkLimit
                : exchange.lanes().canPark();
    }

    /**
     * Returns the session, if mail goes into its link now. A shard's mail waits for a connection, since until it is written
     * it can still go to another node. A node's has nowhere else to go, and keeps its place ahead of later answers.
     */
    private @Nullable PeerSession flowing() {
        boolean flows = open
                && session != null
                && (destination instanceof Destination.Node || session.link().isConnected());
        return flows ? session : null;
    }

    private void enqueue(EncodedEnvelope mail, boolean waited) {
        PeerSession to = flowing();
        if (to != null && !queue.hasParked()) {
            transmit(mail, to, waited);
        } else {
            queue.parkLast(mail);
            if (session == null && destination.owner(exchange.views().current()) == View.NOBODY) {
                exchange.views().refresh();
            }
        }
    }

    private void transmit(EncodedEnvelope mail, PeerSession to, boolean waited) {
        if (!mail.markSeen()) {
            mail.markSettled();
            mail.giveUp(DeadLetter.Reason.ABANDONED);
            return;
        }
        long commit =
                lostWakeUps.isActive() && mail.envelope instanceof Ask<?> ? lostWakeUps.commitFor(mail.to.key()) : 0;
        if (commit != 0) {
            to.link().send(new Packet.StoredFirst(number, mail.to.key(), commit));
        }
        Packet.Deliver packet = mail.packet(waited);
        mail.heldBy(to);
        queue.addSent(mail);
        to.link().send(packet);
    }

    // ---- Routing

    /** Looks again at where the mail should go, and moves what can be moved. */
    synchronized void reroute() {
        PeerSession to = flowing();
        while (to != null && queue.hasParked()) {
            transmit(queue.takeParked(), to, true);
        }
        if (session == null) {
            route();
        }
        wake();
    }

    private void route() {
        LaneEndpoint endpoint = exchange.endpoint(destination);
        if (endpoint != null && endpoint.enter()) {
            try {
                lastReceiver = endpoint;
                while (queue.hasParked()) { // their senders have gone on, so these do not wait again
                    EncodedEnvelope mail = queue.takeParked();
                    mail.withdraw();
                    deliverHere(endpoint, mail.to, mail.envelope, Target.WITHOUT_WAITING, ThreadContext.current());
                    mail.markSettled();
                }
            } finally {
                endpoint.exit();
            }
            local = endpoint;
            return;
        }
        local = null;
        lostWakeUps.routeChanged();
        View view = exchange.views().current();
        long owner = destination.owner(view);
        PeerSession next = exchange.sessions().find(owner);
        if (next != null && (owner != triedNode || view.number() != triedView)) {
            session = next;
            triedNode = owner;
            triedView = view.number();
            next.link().send(destination.open(number));
        } else if (queue.hasParked() && destination.isHopeless(view)) {
            boolean starting = exchange.lanes().isStarting();
            queue.settleParked(mail -> mail.parkedAt < view.number() && !(starting && mail.awaitsHost))
                    .forEach(mail -> mail.reject(DeadLetter.Reason.UNREACHABLE, destination.whyHopeless()));
        }
    }

    synchronized void opened(PeerSession by) {
        if (by.equals(session)) {
            open = true;
            lastReceiver = by;
            reroute();
        }
    }

    synchronized void accepted(PeerSession by, int count) {
        for (int i = 0; i < count && by.equals(session); i++) {
            EncodedEnvelope mail = queue.settleSent();
            long wakeUp = mail.to.wakeUpCommit(mail.envelope);
            if (wakeUp != 0) {
                lostWakeUps.accepted(by, wakeUp);
            }
        }
        wake();
    }

    synchronized void rejected(PeerSession by, DeadLetter.Reason reason, String why) {
        if (by.equals(session)) {
            EncodedEnvelope mail = queue.settleSent();
            if (reason == DeadLetter.Reason.STOPPED) {
                mail.to.stoppedForGood();
            }
            mail.reject(reason, why);
            wake();
        }
    }

    synchronized void refused(PeerSession by) {
        if (by.equals(session)) {
            queue.parkSent(_ -> true);
            session = null;
            open = false;
            lostWakeUps.routeChanged();
            reroute();
        }
    }

    /** Takes back an ask that has had no effect from the session or the closed local endpoint that had it (I5). */
    synchronized void handedBack(Object by, RoutedPid<?> to, Envelope ask) {
        if (whyClosed != null
                || open
                || !by.equals(lastReceiver)
                || exchange.asyncAsks().isFollowedByTell(ask)) {
            to.reject(ask, DeadLetter.Reason.UNREACHABLE, "has moved, and the request cannot follow it in order");
            return;
        }
        try {
            queue.parkFirst(to.encode(number, ask));
            local = null;
        } catch (IllegalArgumentException unfitForTheNetwork) {
            // The ask has failed with this cause.
        }
    }

    synchronized void crowded(PeerSession by, String id, boolean full) {
        if (full) {
            crowded.put(id, by);
        } else if (crowded.remove(id, by)) {
            wake();
        }
    }

    /** A node is gone. What it had not accepted may have run, so only wake-ups are sent again. */
    synchronized void lost(PeerSession gone, String why) {
        crowded.values().removeIf(gone::equals);
        lostWakeUps.nodeGone(gone);
        if (gone.equals(session)) {
            queue.parkSent(mail -> mail.to.wakeUpCommit(mail.envelope) != 0).forEach(mail -> mail.lose(why));
            refused(gone);
        }
    }

    /** Gives up the parked asks that nobody waits for any longer. */
    synchronized void dropUnwanted() {
        if (queue.hasParked()) {
            queue.settleParked(EncodedEnvelope::isUnwanted).forEach(mail -> mail.giveUp(DeadLetter.Reason.ABANDONED));
            wake();
        }
    }

    /** Gives up what is parked, and all later mail. The reason completes a sentence that starts with a path. */
    synchronized void close(String why) {
        whyClosed = why;
        queue.settleParked(_ -> true).forEach(mail -> mail.reject(DeadLetter.Reason.UNREACHABLE, why));
        wake();
    }

    // ---- Progress

    /** Returns how many messages wait for a recipient on this node, or 0 if it is elsewhere. */
    int backlog(String id) {
        LaneEndpoint endpoint = exchange.endpoint(destination);
        LaneEndpoint.Recipient recipient = endpoint == null ? null : endpoint.find(id, 0);
        return recipient == null ? 0 : recipient.target().backlog();
    }

    /** Adds the envelopes that match, and that no node has accepted yet, to a collection. */
    synchronized void collect(Predicate<EncodedEnvelope> which, Collection<EncodedEnvelope> into) {
        queue.collect(which, into);
    }

    private void wake() {
        if (waiters.isEmpty()) {
            return;
        }
        int free = local != null || whyClosed != null ? Integer.MAX_VALUE : WINDOW - queue.size();
        for (var line = waiters.iterator(); free > 0 && line.hasNext(); ) {
            Waiter waiter = line.next();
            if (waiter.getAsBoolean()) {
                exchange.mailContext().unpark(waiter.thread);
                free--;
            }
        }
    }

    private final class Waiter implements Wait {
        private final Thread thread = Thread.currentThread();
        private final RoutedPid<?> to;

        Waiter(RoutedPid<?> to) {
            this.to = to;
        }

        @Override
        public boolean getAsBoolean() {
            synchronized (Lane.this) {
                return local != null || whyClosed != null || hasRoom(to.key());
            }
        }

        @Override
        public String describe() {
            return "room on the way to " + to.path();
        }
    }
}
