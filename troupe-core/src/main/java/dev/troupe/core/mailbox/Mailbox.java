package dev.troupe.core.mailbox;

import dev.troupe.DeadLetter;
import dev.troupe.Overflow;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.Handles;
import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.DeferredEnvelope;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Measurements;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.core.spi.trace.Trace;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue with many senders and one owner, which also decides who runs the actor.
 *
 * <p>It is a linked list of which only the tail is stored. An empty tail means idle, so one compare-and-set queues a
 * message, checks the bound and tells the sender whether to start an activation. The head travels with that activation.
 * The first envelope after idleness goes straight to the handler, and the capacity counts those behind it.
 *
 * <p>That first envelope is <em>loose</em>: the tail refers to the mailbox itself instead. Most actors answer one message and
 * go idle again, and storing a new object in an old one costs a fence and later work for the collector. The owner
 * {@linkplain #link links} the envelope only if it has more to do.
 *
 * <p>The actor's cell extends this class, so that an idle actor is one object.
 *
 * @param <T> the messages
 */
public abstract class Mailbox<T> extends LocalActor<T> implements Task.Owner {
    // I1: whoever moves the tail away from null has made the one activation that owns the mailbox, until it goes idle.
    // I2: envelopes are numbered from 0 in each such busy period; tail.sequence - taken of them wait.
    // I3: `taken` is 0 while the tail is null. The owner resets it while the tail is GOING_IDLE, which senders
    //     wait out.
    // I4: an End tail is final.
    // I5: a sender's stack may overflow at any call. The catch blocks after a compare-and-set therefore finish its job,
    //     or leave it to MailContext.startPendingActivations, without calling anything.
    // I6: whoever moves the tail away from `this` is the owner, or a sender who then leaves the loose envelope's
    //     successor in `progress`. No batch begins before the owner has collected that.
    private static final VarHandle TAIL = Handles.field(Mailbox.class, "tail", Object.class);
    private static final VarHandle PROGRESS = Handles.field(Mailbox.class, "progress", Object.class);
    private static final VarHandle TAKEN = Handles.field(Mailbox.class, "taken", int.class);
    private static final VarHandle WAITING_SENDERS =
            Handles.field(Mailbox.class, "waitingSenders", WaitingSenders.class);
    private static final int FIRST_BACKOFF_SPINS = 96; // four senders: 8M messages/s with 1, 25M with 16, 40M with 128
    private static final Envelope GOING_IDLE = new Signal(null, null);

    private final ActorSettings settings;
    private volatile @Nullable Object tail; // an envelope, or `this` for a loose one
    private volatile int taken; // written by the owner

    /** The cursor of a batch, which `taken` lags behind, or a loose envelope's successor. Two fields would grow the cell. */
    private volatile @Nullable Object progress;

    private volatile @Nullable WaitingSenders waitingSenders;

    /** Creates an idle mailbox. */
    protected Mailbox(ActorSettings settings) {
        this.settings = settings;
    }

    /** Returns how the actor runs. */
    public final ActorSettings settings() {
        return settings;
    }

    @Override
    public final MailContext mailContext() {
        return settings.mailContext();
    }

    @Override
    public final int capacity() {
        return settings.capacity();
    }

    @Override
    public final <A> @Nullable A attachment(Class<A> type) {
        return type.isInstance(settings.attachment()) ? type.cast(settings.attachment()) : null;
    }

    @Override
    protected final BlockingProfile blockingProfile() {
        return settings.blockingProfile();
    }

    // ---- Senders

    /** Queues an envelope unless {@code limit} wait already. It never waits for room. */
    @SuppressWarnings("ReferenceEquality")
    public final Offer offer(Envelope envelope, int limit) {
        envelope.receiver = this;
        for (int spins = 0, collisions = 0; ; ) {
            Object seen = tail;
            if (seen == null) {
                envelope.sequence = 0;
                if (TAIL.compareAndSet(this, (Object) null, (Object) this)) {
                    return Offer.FIRST;
                }
            } else if (seen == this) {
                envelope.sequence = 1; // every capacity has room for it
                if (TAIL.compareAndSet(this, seen, (Object) envelope)) {
                    try {
                        PROGRESS.setRelease(this, (Object) envelope); // partner: link
                    } catch (StackOverflowError e) {
                        progress = envelope;
                    }
                    return Offer.QUEUED;
                }
            } else if (seen instanceof Signal.End end) {
                return end.retired ? Offer.RETIRED : Offer.CLOSED;
            } else if (seen == GOING_IDLE) {
                Envelope.backOff(spins++);
            } else {
                var last = (Envelope) seen;
                int sequence = last.sequence + 1;
                if (sequence - taken <= limit || sequence - takenExactly() <= limit) {
                    envelope.sequence = sequence;
                    if (TAIL.compareAndSet(this, seen, (Object) envelope)) {
                        try {
                            last.linkRelease(envelope);
                        } catch (StackOverflowError e) {
                            last.next = envelope;
                        }
                        return Offer.QUEUED;
                    }
                    backOffAfterCollision(envelope, collisions++, sequence - taken);
                } else if (tail == last) {
                    return Offer.FULL;
                }
            }
        }
    }

    /**
     * Senders that take turns on the tail each pay for a cache miss, so one that keeps losing lets the other go on. It
     * waits only as far as the actor has other mail to get on with. Asks, timers and pipes come singly, so they first retry.
     * A platform thread that streams also offers its core, which the actor may be waiting for.
     */
    @SuppressWarnings("ThreadPriorityCheck") // only speed depends on the yield
    private static void backOffAfterCollision(Envelope envelope, int collisions, int backlog) {
        boolean single = envelope instanceof Ask<?> || envelope instanceof DeferredEnvelope;
        if (!single && backlog > FIRST_BACKOFF_SPINS && !Thread.currentThread().isVirtual()) {
            Thread.yield();
            return;
        }
        int round = single ? collisions - 1 : collisions;
        for (int i = round < 0 ? 0 : Math.min(backlog, FIRST_BACKOFF_SPINS) << Math.min(round, 3); i > 0; i--) {
            Thread.onSpinWait();
        }
    }

    private int takenExactly() {
        Object known = progress;
        int published = taken;
        return known instanceof MailboxCursor open ? published + Math.max(0, open.taken - published) : published;
    }

    @Override
    public final boolean deliver(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        Offer offer = put(envelope, maxWaitNanos, context);
        return offer == Offer.QUEUED || refuse(envelope, offer);
    }

    @Override
    public final Offer put(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        MailContext mailContext = mailContext();
        Measurements measurements = mailContext.measurements();
        if (measurements != null) {
            measurements.queuing(envelope, context);
        }
        Offer offer = offer(envelope, maxWaitNanos == NEVER_FULL ? Integer.MAX_VALUE : settings.capacity());
        if (offer == Offer.FULL && maxWaitNanos != 0 && settings.overflow() == Overflow.WAIT) {
            offer = maxWaitNanos > 0 ? awaitRoom(envelope, maxWaitNanos, context) : offer(envelope, Integer.MAX_VALUE);
        }
        if (offer == Offer.FIRST) {
            try {
                activate(envelope, context);
            } catch (VirtualMachineError e) {
                synchronized (mailContext) {
                    mailContext.pendingActivations = new Object[] {envelope, mailContext.pendingActivations};
                }
                throw e;
            }
            return Offer.QUEUED;
        }
        return offer;
    }

    @Override
    public final boolean refuse(Envelope envelope, Offer offer) {
        if (offer != Offer.FULL) {
            envelope.discard(this, DeadLetter.Reason.STOPPED, pendingCrash());
        } else if (Thread.currentThread().isInterrupted() && settings.overflow() == Overflow.WAIT) {
            envelope.discard(this, DeadLetter.Reason.INTERRUPTED, null);
        } else {
            envelope.discard(this, DeadLetter.Reason.MAILBOX_FULL, null);
        }
        return false;
    }

    private Offer awaitRoom(Envelope envelope, long maxWaitNanos, ThreadContext context) {
        Clock clock = mailContext().scheduler().timeouts();
        long start = clock.nanoTime();
        WAITING_SENDERS.compareAndSet(this, (WaitingSenders) null, new WaitingSenders());
        WaitingSenders line = Objects.requireNonNull(waitingSenders);
        WaitingSenders.Sender sender = line.join();
        try {
            while (true) {
                var ticket = new WaitingSenders.Ticket(this);
                if (context.await(mailContext(), ticket, start, maxWaitNanos) != Wait.Outcome.OVER) {
                    return Offer.FULL;
                }
                Supplier<String> cycle = ticket.cycle();
                Offer offer = offer(envelope, cycle == null ? settings.capacity() : settings.hardLimit());
                if (offer != Offer.FULL || (cycle != null && envelope instanceof Ask<?>)) {
                    return offer;
                } else if (cycle != null) {
                    var overflow = new IllegalStateException("The mailbox of " + path() + " is at its hard limit of "
                            + settings.hardLimit() + ", and waiting for room would deadlock: " + cycle.get()
                            + ". Send less in one turn, or raise the capacity.");
                    envelope.discard(this, DeadLetter.Reason.MAILBOX_FULL, overflow);
                    throw overflow;
                } else if (Thread.currentThread().isInterrupted() || clock.nanoTime() - start >= maxWaitNanos) {
                    return Offer.FULL; // others keep taking the room first
                }
            }
        } finally {
            line.leave(sender);
        }
    }

    @Override
    protected final void activate(Envelope first, ThreadContext context) {
        TaskExecutor dedicated = settings.dedicated();
        TaskRunner runner = context.runnerOf(settings.mailContext());
        if (dedicated != null) {
            dedicated.activate(first);
        } else if (runner != null) {
            runner.activate(first, (Mailbox<?>) context.actor());
        } else if (first instanceof Ask<?>) {
            settings.mailContext().taskScheduler().activateUrgently(first);
        } else {
            settings.mailContext().taskScheduler().activate(first);
        }
    }

    /** Starts an activation with no message, if the mailbox is idle. */
    protected final void wake(@Nullable Trace trace) {
        if (tail == null) {
            MailContext mailContext = mailContext();
            Envelope signal = Signal.of(this, trace);
            if (TAIL.compareAndSet(this, (Object) null, (Object) signal)) {
                try {
                    activate(signal, ThreadContext.current());
                } catch (VirtualMachineError e) {
                    synchronized (mailContext) {
                        mailContext.pendingActivations = new Object[] {signal, mailContext.pendingActivations};
                    }
                    throw e;
                }
            }
        }
    }

    /** Refuses all later mail. The owner finds a {@link Signal.End} after the mail that was accepted. */
    @SuppressWarnings("ReferenceEquality")
    public final void close() {
        MailContext mailContext = mailContext();
        for (int spins = 0; ; ) {
            Object last = tail;
            if (last instanceof Signal.End) {
                return;
            } else if (last == GOING_IDLE) {
                Envelope.backOff(spins++);
                continue;
            }
            Envelope end = new Signal.End(this);
            end.sequence = last instanceof Envelope linked ? linked.sequence : 0;
            if (TAIL.compareAndSet(this, last, (Object) end)) {
                if (last instanceof Envelope linked) {
                    linked.next = end;
                } else if (last == this) {
                    progress = end;
                } else {
                    try {
                        activate(end, ThreadContext.current());
                    } catch (VirtualMachineError e) {
                        synchronized (mailContext) {
                            mailContext.pendingActivations = new Object[] {end, mailContext.pendingActivations};
                        }
                        throw e;
                    }
                }
                wakeSenders();
                return;
            }
        }
    }

    @Override
    public boolean isClosed() {
        return tail instanceof Signal.End;
    }

    @Override
    public final boolean isRetired() {
        return tail instanceof Signal.End end && end.retired;
    }

    @Override
    public final boolean isIdle() {
        return tail == null;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final int backlog() {
        while (true) {
            if (!(tail instanceof Envelope last) || last == GOING_IDLE) {
                return 0;
            }
            int waiting = last.sequence - takenExactly();
            if (tail == last) {
                return waiting;
            }
        }
    }

    @Override
    public final boolean isFull() {
        return freeRoom() <= 0 && settings.overflow() == Overflow.WAIT;
    }

    /** Returns how many more senders need not wait. All need not, once the mailbox is closed. */
    final int freeRoom() {
        return isClosed() ? Integer.MAX_VALUE : settings.capacity() - backlog() + (isIdle() ? 1 : 0);
    }

    // ---- The owner

    /** Gives up the mailbox if nothing is behind the loose envelope. Otherwise the owner must {@link #link} that. */
    public final boolean tryGoIdleAfterLoose() {
        return TAIL.compareAndSet(this, (Object) this, (Object) null);
    }

    /** Returns whether a loose envelope is all the mail that there is. */
    @SuppressWarnings("ReferenceEquality")
    protected final boolean hasOnlyLoose() {
        return tail == this;
    }

    /** Makes the envelope for which {@link #offer} returned FIRST a node of the list, so that it can be a position. */
    public final void link(Envelope loose) {
        if (hasOnlyLoose() && TAIL.compareAndSet(this, (Object) this, (Object) loose)) {
            return;
        }
        Object successor;
        for (int spins = 0; (successor = progress) == null; spins++) {
            Envelope.backOff(spins);
        }
        PROGRESS.setRelease(this, (Object) null); // published by the compare-and-set that ends this busy period
        loose.linkRelease((Envelope) successor);
    }

    /** Moves from one envelope to its successor, which leaves room for one more. */
    public final void take(Envelope position, Envelope successor) {
        position.unlink();
        TAKEN.setRelease(this, successor.sequence); // partner: the volatile reads of `taken`; see also wakeSenders
    }

    /** Begins a batch, in which the owner takes envelopes through the cursor, and touches nothing here. */
    public final MailboxCursor openCursor() {
        var opened = new MailboxCursor(taken);
        progress = opened;
        return opened;
    }

    /** Ends that batch. */
    public final void closeCursor(MailboxCursor open) {
        TAKEN.setRelease(this, open.taken); // published by the write of `progress`
        progress = null;
    }

    /** Ends the batch that a failure has left open, if there is one. */
    protected final void closeOpenCursor() {
        if (progress instanceof MailboxCursor open) {
            closeCursor(open);
        }
    }

    /** Ends the batch, if there is one, after its running turn. Any thread, after it has changed the actor's fields. */
    public final void endBatch() {
        if (progress instanceof MailboxCursor open) {
            open.stale = true;
        }
    }

    /** Gives up the mailbox if nothing is behind this position. Otherwise {@link Envelope#awaitNext} will return. */
    public final boolean tryGoIdle(Envelope position) {
        if (position.sequence == 0) {
            return TAIL.compareAndSet(this, (Object) position, (Object) null);
        }
        if (!TAIL.compareAndSet(this, (Object) position, (Object) GOING_IDLE)) {
            return false;
        }
        TAKEN.setRelease(this, 0); // published by the write of `tail`
        tail = null;
        return true;
    }

    /** Closes and retires the mailbox if nothing is behind this position. */
    public final boolean tryRetire(Envelope position) {
        var end = new Signal.End(this);
        end.sequence = position.sequence;
        end.retired = true;
        return TAIL.compareAndSet(this, (Object) position, (Object) end);
    }

    /** Notes that the actor behind this closed mailbox is gone. */
    protected final void retire() {
        if (tail instanceof Signal.End end) {
            end.retired = true;
        }
    }

    /** Returns whether a sender seems to wait for room. */
    protected final boolean hasWaitingSenders() {
        WaitingSenders line = waitingSenders;
        return line != null && line.isOccupied();
    }

    /** Wakes as many waiting senders as there is room for. */
    protected final void wakeSenders() {
        WaitingSenders line = waitingSenders;
        if (line != null) {
            VarHandle.fullFence(); // orders take() before the look at the line
            if (line.isOccupied()) {
                try {
                    line.wake(freeRoom(), mailContext());
                } catch (OutOfMemoryError _) {
                    // Each sender also looks for room by itself now and then.
                }
            }
        }
    }
}
