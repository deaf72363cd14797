package dev.troupe.durable.dedup;

import static java.util.Objects.requireNonNull;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredReply;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldOutput;
import dev.troupe.durable.turn.HeldReply;
import dev.troupe.durable.turn.NodeContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message id that has taken effect in this process, and its first reply (D4). That reply may come later, from another
 * turn or another thread, even after the ask has timed out. It is always stored before it leaves.
 */
public final class DedupRecord {
    final MessageIds.Key key;

    private final NodeContext node;
    private final Address address;
    private final long expires;
    private final boolean hasRow; // whether the store has an expired row for the id
    private final @Nullable Codec<Object> answers;
    private volatile long storedBy = Long.MAX_VALUE; // the commit that last wrote the row
    private volatile boolean turnStored;

    // Guarded by this.
    private @Nullable Ask<?> ask; // until its reply has left, or none can be expected
    private byte @Nullable [] reply;
    private boolean erased;
    private boolean marked;
    private List<Ask<?>> repeats = List.of();

    DedupRecord(
            NodeContext node,
            Address address,
            IdLookup id,
            long expires,
            @Nullable Codec<Object> answers,
            @Nullable Ask<?> ask) {
        this.node = node;
        this.address = address;
        this.expires = expires;
        this.answers = answers;
        this.ask = answers == null ? null : ask;
        key = id.key;
        hasRow = id.hasRow;
    }

    /** Returns the stored form of a reply, or throws {@link IllegalArgumentException} if it has none. */
    public byte[] encode(HeldReply<?> held) {
        Throwable cause = held.refusal() == null ? null : held.refusal().cause();
        return (cause != null
                        ? StoredReply.refusal(cause)
                        : new StoredReply(false, requireNonNull(answers).encode(held.value(), node.references())))
                .data();
    }

    /** Returns whether this is the record of that ask, which has not been answered. */
    public synchronized boolean awaits(Ask<?> candidate) {
        return candidate.equals(ask);
    }

    /** Adds the row to the effects of the turn that made this record. */
    synchronized void markUnanswered(Effects effects) {
        if (!marked) {
            mark(effects);
            effects.output(() -> {
                storedBy = node.committer().lastCommit();
                turnStored = true;
            });
        }
    }

    /** Adds the reply to effects that are about to be submitted, unless it is not the first. */
    public synchronized void markAnswered(Effects effects, HeldReply<?> held, byte[] encoded) {
        if (reply != null || erased) {
            return;
        }
        reply = encoded;
        storedBy = Long.MAX_VALUE;
        if (!turnStored && effects.isTurnOf(address)) {
            mark(effects); // it may share its commit with the row's first write, but never with a delete
        } else {
            effects.addLasting(MessageIds.answer(key, seen()));
        }
        effects.output(new HeldOutput() {
            @Override
            @SuppressWarnings("unchecked") // a repeat has the same type of message
            public void release() {
                storedBy = node.committer().lastCommit();
                for (Ask<?> repeat : endRepeats()) {
                    new HeldReply<>((Ask<@Nullable Object>) repeat, held.value(), held.refusal()).release();
                }
            }

            @Override
            public void drop(AskException.Reason reason, String text, Throwable cause) {
                endRepeats().forEach(repeat -> repeat.abort(reason, text, cause));
            }
        });
    }

    private void mark(Effects effects) {
        effects.add(MessageIds.mark(key, seen(), !hasRow && !marked));
        marked = true;
    }

    /** Returns whether no reply has been given, and one may still come. */
    synchronized boolean awaitsReply() {
        return ask != null && reply == null;
    }

    private List<Ask<?>> endRepeats() {
        List<Ask<?>> waiting;
        Ask<?> first;
        synchronized (this) {
            waiting = repeats;
            first = ask;
            repeats = List.of();
            ask = null;
        }
        letGo(first);
        return waiting;
    }

    /** An ask that has timed out stays with its holder only for as long as this record awaits its reply. */
    private static void letGo(@Nullable Ask<?> first) {
        if (first != null && first.failure() != null) {
            first.leaveHolders();
        }
    }

    /** Has a repeated ask wait for the first one's reply, or returns false if that has left or will not come. */
    synchronized boolean join(Ask<?> repeat) {
        Ask.Failed failure = ask == null ? null : ask.failure();
        if (ask == null || (reply == null && failure != null && !isAskersDoing(failure))) {
            return false;
        }
        var waiting = new ArrayList<Ask<?>>(
                repeats.stream().filter(other -> !other.isDone()).toList());
        waiting.add(repeat);
        repeats = waiting;
        return true;
    }

    /** Returns whether only the asker has given up, so that a reply may still come. */
    private static boolean isAskersDoing(Ask.Failed failure) {
        return failure.reason() == AskException.Reason.TIMEOUT || failure.reason() == AskException.Reason.INTERRUPTED;
    }

    /** The first ask has failed. If its holder caused that, the repeats fail too (G4). */
    void aborted(Ask.Failed failure) {
        Ask<?> first;
        synchronized (this) {
            if (isAskersDoing(failure) || reply != null) {
                return;
            }
            first = ask;
            ask = null;
        }
        letGo(first);
        endRepeats().forEach(repeat -> repeat.abort(failure));
    }

    /**
     * The entity no longer keeps track of this record.
     *
     * @param rowGone whether the id has no row, so that a reply which still comes is sent without being stored
     */
    public void orphan(boolean rowGone) {
        Ask<?> first;
        synchronized (this) {
            erased |= rowGone;
            first = ask;
            if (reply == null) {
                ask = null;
            }
        }
        letGo(first);
    }

    synchronized boolean isOpen() {
        return ask != null;
    }

    /** Returns the row. An id that holds a step's key counts as pinned, since only the store can tell otherwise. */
    synchronized MessageIds.Seen seen() {
        return new MessageIds.Seen(key.digest(), reply, expires, key.scope() != null);
    }

    long storedBy() {
        return storedBy;
    }

    /**
     * Encodes a reply that comes from outside any durable turn. The result stores the reply and then sends it, and may be
     * released once this record's turn is stored.
     */
    HeldOutput storing(HeldReply<?> held) {
        byte[] encoded = encode(held);
        return () -> store(held, encoded);
    }

    private void store(HeldReply<?> held, byte[] encoded) {
        var effects = new Effects(node, null, CommitUnit.ANY_GENERATION);
        effects.output(held);
        synchronized (this) { // so that the first reply is also the first to leave
            if (reply != null || !erased) {
                markAnswered(effects, held, encoded);
                node.committer().submit(effects);
                return;
            }
        }
        held.release();
    }
}
