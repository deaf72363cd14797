package dev.troupe.durable.client;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.commit.Batch;
import dev.troupe.durable.dedup.Deduplicator;
import dev.troupe.durable.dedup.FormatOneIds;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.turn.OutgoingMessage;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A tell from outside a durable turn (D3). */
final class StoredTell extends AwaitedWrite {
    private static final long LEAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final EntityPid<?> to;
    private final Envelope envelope;
    private final boolean awaited;
    private final AtomicBoolean taken = new AtomicBoolean(); // by the writer, or by the sender who withdraws it

    private StoredTell(EntityPid<?> to, Envelope envelope, boolean awaited) {
        super(to.node, ANY_GENERATION);
        this.to = to;
        this.envelope = envelope;
        this.awaited = awaited;
    }

    /** Stores a message. With a negative wait, as from a topic, it only queues it, and a failure is a dead letter. */
    static boolean store(EntityPid<?> to, Envelope envelope, long maxWaitNanos, ThreadContext context) {
        if (envelope instanceof AskHolder askHolder && !askHolder.markAllSeen()) {
            envelope.discard(to, DeadLetter.Reason.ABANDONED, null);
            return false;
        }
        AskHolder asks = OutgoingMessage.holdAsks(envelope, to.mailContext());
        var tell = new StoredTell(to, asks != null ? asks : envelope, maxWaitNanos >= 0);
        long patience = patience(maxWaitNanos);
        try {
            OutgoingMessage send = to.encode(envelope);
            if (tell.awaited
                    && send.key() != null
                    && isRepeat(to, send.key(), envelope.message(), patience)
                    && asks == null) {
                return true;
            }
            tell.send(send);
        } catch (StoreException e) {
            return tell.refuse(DeadLetter.Reason.UNREACHABLE, e);
        } catch (RuntimeException e) {
            tell.refuse(DeadLetter.Reason.UNREACHABLE, e);
            if (tell.awaited) {
                throw e;
            }
            return false;
        }
        if (to.node.committer().awaitRoom(maxWaitNanos) != Outcome.OVER) {
            return tell.refuse(DeadLetter.Reason.MAILBOX_FULL, null);
        } else if (tell.awaited && !to.router.placement().awaitOwnAsks(to.address, context)) {
            var cause = new IllegalStateException("The sender's earlier ask has not reached " + to.path());
            return tell.refuse(DeadLetter.Reason.UNREACHABLE, cause);
        }
        to.node.committer().submit(tell);
        return !tell.awaited || tell.outcome(patience);
    }

    /** Returns how long a tell waits for the store. */
    static long patience(long maxWaitNanos) {
        return Math.max(maxWaitNanos, LEAST_PATIENCE_NANOS);
    }

    /**
     * The receiver checks the id too. Looking here first lets the sender hear of a clash (D4). Whoever stored the earlier
     * message may have died before it woke the receiver, and this sender's next ask must not overtake it (G2).
     */
    private static boolean isRepeat(EntityPid<?> to, MessageIds.Key key, Object message, long patience) {
        MessageIds.Sent first = find(to, key, patience);
        if (first == null) {
            return false;
        } else if (!MessageIds.isRefused(first.digest()) && to.codec().matches(first.digest(), message)) {
            if (first.mail() != 0) {
                to.router.wake(to.address, Mail.commitOf(first.mail()));
            }
            return true;
        } else if (!MessageIds.isRefused(first.digest()) && to.codec().needsNewerRelease(first.digest(), message)) {
            return false; // the receiver decides
        }
        MessageIds.Sent undo =
                FormatOneIds.appliesTo(key) ? find(to, FormatOneIds.marked(to.address, key), patience) : null;
        if (undo != null && to.codec().matches(undo.digest(), message)) {
            return true;
        }
        throw Deduplicator.conflict(to.address, key, first.digest());
    }

    private static MessageIds.@Nullable Sent find(EntityPid<?> to, MessageIds.Key key, long patience) {
        List<MessageIds.Sent> rows = to.node
                .reader()
                .begin(MessageIds.SENT, key.token(), to.node.lease().storeMillis())
                .rows(patience);
        return rows.isEmpty() ? null : rows.getFirst();
    }

    private boolean outcome(long patience) {
        if (await(to.mailContext(), patience) != Outcome.OVER) {
            var late = new StoreException(
                    Thread.currentThread().isInterrupted()
                            ? "The sender was interrupted"
                            : "The store did not answer in time");
            if (taken.compareAndSet(false, true)) {
                return refuse(DeadLetter.Reason.UNREACHABLE, late);
            } else if (!awaitCommitInFlight()) {
                throw unknown(late);
            }
        }
        if (failure != null && mayBeStored) {
            throw unknown(failure);
        }
        return failure == null || refuse(DeadLetter.Reason.UNREACHABLE, failure);
    }

    /** An interrupt usually finds a healthy commit under way, whose outcome is worth a moment. */
    private boolean awaitCommitInFlight() {
        if (Thread.interrupted()) {
            await(to.mailContext(), LEAST_PATIENCE_NANOS / 5);
            Thread.currentThread().interrupt();
        }
        return getAsBoolean();
    }

    private StoreException unknown(StoreException cause) {
        return new StoreException(
                "The message to " + to.path() + " may or may not be stored: " + cause.getMessage()
                        + ". One that is sent withId can safely be sent again.",
                cause);
    }

    private boolean refuse(DeadLetter.Reason reason, @Nullable Throwable cause) {
        envelope.discard(to, Thread.currentThread().isInterrupted() ? DeadLetter.Reason.INTERRUPTED : reason, cause);
        return false;
    }

    @Override
    protected boolean addTo(Batch batch) {
        return taken.compareAndSet(false, true) && super.addTo(batch);
    }

    @Override
    protected void failed(StoreException cause, boolean maybe) {
        super.failed(cause, maybe);
        if (!awaited) {
            refuse(DeadLetter.Reason.UNREACHABLE, cause);
        }
    }
}
