package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Link;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Wait;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's mail to one shard, or to one other node's actors, in order. Nobody forwards: the lane keeps each envelope
 * until it is accepted, and sends again what was refused, to whoever owns the shard by then.
 *
 * <pre>
 * I1: every envelope is in `sent`, in `parked`, or settled. All of `sent` came before all of `parked` (G2).
 * I2: `sent` is empty unless `session` is open. The route changes only when that node refuses the lane or is gone, so
 *     two nodes never have mail of one lane at once.
 * I3: `door` is set only while the lane is empty, so a sender may go through it without the lock.
 * I4: a receiver takes all that it is sent and says when a mailbox is full. So a slow actor never fills the lane, and
 *     its mailbox is exceeded by at most one window for each sending node.
 * </pre>
 */
public final class Lane {
    static final int WINDOW = 2_048;
    static final int WINDOW_BYTES = 2 << 20;
    static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(30);

    final int number;

    private final Exchange exchange;
    private final Destination destination;
    private volatile @Nullable LaneEndpoint door; // written under this

    // Guarded by this.
    private final ArrayDeque<EncodedEnvelope> sent = new ArrayDeque<>();
    private final ArrayDeque<EncodedEnvelope> parked = new ArrayDeque<>();
    private final Map<String, PeerSession> crowded = new HashMap<>(); // full recipients, and the node that said so
    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private @Nullable PeerSession session;
    private boolean open;
    private @Nullable String whyClosed;
    private long triedNode;
    private long triedView;
    private long bytes;
    private long settled;

    Lane(Exchange exchange, int number, Destination destination) {
        this.exchange = exchange;
        this.number = number;
        this.destination = destination;
    }

    // ---- Senders

    /** Takes over an envelope; see {@link Target#deliver}. */
    boolean send(RoutedPid<?> to, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        EncodedEnvelope parcel = null;
        long start = 0;
        for (boolean waited = false; ; waited = true) {
            LaneEndpoint local = door;
            if (local != null && local.enter()) {
                if (parcel != null) {
                    parcel.withdraw();
                }
                return to.deliverThrough(local, envelope, maxWaitNanos, context);
            }
            if (parcel == null) {
                parcel = to.pack(number, envelope, context);
            }
            Waiter waiter;
            synchronized (this) {
                if (session == null) {
                    route();
                }
                if (whyClosed != null) {
                    parcel.reject(DeadLetter.Reason.UNREACHABLE, whyClosed);
                    return false;
                } else if (door != null) {
                    continue;
                } else if (hasRoom(to.key()) || mayExceedWindow(parcel, maxWaitNanos)) {
                    enqueue(parcel);
                    return true;
                }
                waiter = new Waiter(to);
                waiters.add(waiter);
            }
            start = waited ? start : exchange.nanoTime();
            if (!awaitRoom(
                    waiter, parcel, start, maxWaitNanos == Target.FOREVER ? STALL_NANOS : maxWaitNanos, context)) {
                return false;
            }
        }
    }

    private boolean awaitRoom(
            Waiter waiter, EncodedEnvelope parcel, long start, long maxWaitNanos, ThreadContext context) {
        Wait.Outcome outcome = maxWaitNanos > 0
                ? context.await(exchange.mailContext(), waiter, start, maxWaitNanos)
                : Wait.Outcome.TIMEOUT;
        DeadLetter.Reason reason;
        synchronized (this) {
            waiters.remove(waiter);
            if (outcome == Wait.Outcome.OVER) {
                return true;
            }
            reason = outcome == Wait.Outcome.INTERRUPTED
                    ? DeadLetter.Reason.INTERRUPTED
                    : isReachable() ? DeadLetter.Reason.MAILBOX_FULL : DeadLetter.Reason.UNREACHABLE;
        }
        parcel.withdraw();
        parcel.to.giveUp(parcel.envelope, reason, null);
        return false;
    }

    /** What must not wait, such as a topic's message, gets a larger bound. A watch is never refused (G5). */
    private boolean mayExceedWindow(EncodedEnvelope parcel, long maxWaitNanos) {
        return maxWaitNanos < 0
                && (parcel.envelope instanceof ControlAsk.Pending
                        || (bytes < Link.SOFT_LIMIT_BYTES && isBelow(Link.HARD_LIMIT_BYTES)));
    }

    private boolean hasRoom(String id) {
        if (sent.size() + parked.size() >= WINDOW
                || bytes >= WINDOW_BYTES
                || (!crowded.isEmpty() && crowded.containsKey(id))) {
            return false;
        }
        return isBelow(Link.SOFT_LIMIT_BYTES);
    }

    /** Checks what this lane shares with others: its link's queue, or the room for mail that has no route. */
    private boolean isBelow(long linkLimit) {
        PeerSession to = flowing();
        return to != null ? to.link().queuedBytes() < linkLimit : exchange.canPark();
    }

    /**
     * Returns the session, if mail goes into its link now. A shard's mail waits for a connection, since until it is written
     * it can still go to another node. A node's has nowhere else to go, and keeps its place ahead of later answers.
     */
    private @Nullable PeerSession flowing() {
        return open
                        && session != null
                        && (destination instanceof Destination.Node
                                || session.link().isConnected())
                ? session
                : null;
    }

    private boolean isReachable() {
        return open && session != null && session.link().isConnected();
    }

    private void enqueue(EncodedEnvelope parcel) {
        bytes += parcel.bytes;
        PeerSession to = flowing();
        if (to != null && parked.isEmpty()) {
            transmit(parcel, to);
        } else {
            park(parcel);
            parked.addLast(parcel);
            if (session == null && destination.owner(exchange.views().current()) == View.NOBODY) {
                exchange.views().refresh();
            }
        }
    }

    private void park(EncodedEnvelope parcel) {
        parcel.parkedAt = exchange.views().begun();
        exchange.parked(parcel.bytes);
    }

    private EncodedEnvelope unpark() {
        EncodedEnvelope parcel = parked.remove();
        exchange.parked(-parcel.bytes);
        return parcel;
    }

    private void transmit(EncodedEnvelope parcel, PeerSession to) {
        if (parcel.markSeen()) {
            parcel.heldBy(to);
            sent.add(parcel);
            to.link().send(parcel.packet);
        } else {
            settle(parcel).withdraw();
            parcel.to.giveUp(parcel.envelope, DeadLetter.Reason.ABANDONED, null);
        }
    }

    private EncodedEnvelope settle(EncodedEnvelope parcel) {
        bytes -= parcel.bytes;
        settled++;
        return parcel;
    }

    // ---- Routing

    /** Looks again at where the mail should go, and moves what can be moved. */
    synchronized void reroute() {
        PeerSession to = flowing();
        while (to != null && !parked.isEmpty()) {
            transmit(unpark(), to);
        }
        if (session == null) {
            route();
        }
        wake();
    }

    private void route() {
        LaneEndpoint local = exchange.door(destination);
        if (local != null && local.enter()) {
            try {
                while (!parked.isEmpty()) {
                    EncodedEnvelope parcel = settle(unpark());
                    parcel.withdraw();
                    parcel.to.deliverParked(local, parcel.envelope);
                }
            } finally {
                local.exit();
            }
            door = local;
            return;
        }
        door = null;
        View view = exchange.views().current();
        long owner = destination.owner(view);
        PeerSession next = exchange.session(owner);
        if (next != null && (owner != triedNode || view.number() != triedView)) {
            session = next;
            triedNode = owner;
            triedView = view.number();
            next.link().send(destination.open(number));
        } else if (!parked.isEmpty() && destination.isHopeless(view)) {
            while (!parked.isEmpty() && parked.element().parkedAt < view.number()) {
                settle(unpark()).reject(DeadLetter.Reason.UNREACHABLE, destination.whyHopeless());
            }
        }
    }

    synchronized void opened(PeerSession by) {
        if (by.equals(session)) {
            open = true;
            reroute();
        }
    }

    synchronized void accepted(PeerSession by, int count) {
        for (int i = 0; i < count && by.equals(session); i++) {
            settle(sent.remove());
        }
        wake();
    }

    synchronized void rejected(PeerSession by, DeadLetter.Reason reason, String why) {
        if (by.equals(session)) {
            EncodedEnvelope parcel = settle(sent.remove());
            if (reason == DeadLetter.Reason.STOPPED) {
                parcel.to.stoppedForGood();
            }
            parcel.reject(reason, why);
            wake();
        }
    }

    synchronized void refused(PeerSession by) {
        if (by.equals(session)) {
            while (!sent.isEmpty()) {
                EncodedEnvelope parcel = sent.removeLast();
                parcel.heldBy(null);
                park(parcel);
                parked.addFirst(parcel);
            }
            session = null;
            open = false;
            reroute();
        }
    }

    synchronized void crowded(PeerSession by, String id, boolean full) {
        if (full) {
            crowded.put(id, by);
        } else if (crowded.remove(id, by)) {
            wake();
        }
    }

    /** A node is gone. What it had not accepted may have run, so it is not sent again. */
    synchronized void lost(PeerSession gone, String why) {
        crowded.values().removeIf(gone::equals);
        if (gone.equals(session)) {
            for (int left = sent.size(); left > 0; left--) {
                EncodedEnvelope parcel = sent.remove();
                if (parcel.to.isRepeatable(parcel.envelope)) {
                    sent.add(parcel);
                } else {
                    settle(parcel).lose(why);
                }
            }
            refused(gone);
        }
    }

    /** Gives up what is parked, and all later mail. The reason completes a sentence that starts with a path. */
    synchronized void close(String why) {
        whyClosed = why;
        while (!parked.isEmpty()) {
            settle(unpark()).reject(DeadLetter.Reason.UNREACHABLE, why);
        }
        wake();
    }

    // ---- Progress

    /** Returns how many messages wait for a recipient on this node, or 0 if it is elsewhere. */
    int backlog(String id) {
        LaneEndpoint local = exchange.door(destination);
        LaneEndpoint.Recipient recipient = local == null ? null : local.find(id, 0);
        return recipient == null ? 0 : recipient.target().backlog();
    }

    /** If some envelope in the lane is of interest, returns a condition that holds once all that is in it is settled. */
    synchronized Optional<BooleanSupplier> mark(Predicate<EncodedEnvelope> ofInterest) {
        if (bytes == 0 || Stream.concat(sent.stream(), parked.stream()).noneMatch(ofInterest)) {
            return Optional.empty();
        }
        long wanted = settled + sent.size() + parked.size();
        return Optional.of(() -> {
            synchronized (this) {
                return settled >= wanted;
            }
        });
    }

    private void wake() {
        if (waiters.isEmpty()) {
            return;
        }
        int free = door != null || whyClosed != null ? Integer.MAX_VALUE : WINDOW - sent.size() - parked.size();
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
                return door != null || whyClosed != null || hasRoom(to.key());
            }
        }

        @Override
        public String describe() {
            return "room on the way to " + to.path();
        }
    }
}
