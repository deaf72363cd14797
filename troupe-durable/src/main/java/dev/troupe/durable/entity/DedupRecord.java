package dev.troupe.durable.entity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.CommitUnit;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.MessageIds;
import dev.troupe.durable.store.StoredReply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message id that has taken effect in this process, and its first reply (D4). That reply may come later, from another
 * turn or another thread, even after the ask has timed out. It is always stored before it leaves.
 */
final class DedupRecord {

    final MessageIds.Key key;
    final long expires;

    private final DurableRuntime node;
    private final Address address;
    private final boolean isNew; // the store has no row for the id, not even an expired one
    private final @Nullable Codec<Object> answers;
    private volatile long storedBy = Long.MAX_VALUE; // the commit that last wrote the row
    private volatile boolean turnStored;

    // Guarded by this.
    private @Nullable Ask<?> ask; // until its reply has left, or none can be expected
    private byte @Nullable [] reply;
    private boolean erased;
    private boolean marked;

    private List<Ask<?>> repeats = List.of();

    DedupRecord(Entity entity, EntityEnvelope visit, MessageIds.Key key) {
        this.key = key;
        node = entity.node;
        address = entity.address;
        isNew = visit.keyIsNew;
        long retention = Target.nanos(entity.host.definition().tuning().retention, "retention") / 1_000_000;
        expires = Math.ceilDiv(node.nowMillis() + retention, 1000) * 1000; // equal values share an index entry
        answers = answersOf(entity, visit);
        ask = answers == null ? null : visit.ask();
    }

    static @Nullable Codec<Object> answersOf(Entity entity, EntityEnvelope visit) {
        Ask<?> asked = visit.ask();
        return asked == null
                ? null
                : entity.host.definition().codecs().messages().answers(visit.message(), asked);
    }

    /** Answers a repeated ask with a stored reply. */
    @SuppressWarnings("unchecked") // the codec is that of the ask's own reply
    static Effects.Output replay(DurableRuntime node, Ask<?> repeat, Codec<Object> answers, byte[] reply) {
        var ask = (Ask<@Nullable Object>) repeat;
        try {
            StoredReply first = StoredReply.of(reply);
            return first.refused()
                    ? Effects.Answer.refusing(ask, new RuntimeException(new String(first.content(), UTF_8)))
                    : new Effects.Answer<>(ask, answers.decode(first.content(), node.references()), null);
        } catch (IllegalArgumentException e) {
            return Effects.Answer.refusing(
                    ask,
                    new CorruptRecordException(
                            "The message has taken effect, but its stored reply cannot be read: " + e.getMessage(), e));
        }
    }

    /** Returns the stored form of an answer, or throws if it has none. */
    byte[] encode(Effects.Answer<?> answer) {
        Throwable refusal = answer.refusal() == null ? null : answer.refusal().cause();
        byte[] content = refusal != null || answers == null
                ? String.valueOf(refusal).getBytes(UTF_8)
                : answers.encode(answer.value(), node.references());
        return new StoredReply(refusal != null, content).data();
    }

    synchronized boolean awaits(Ask<?> candidate) {
        return candidate.equals(ask);
    }

    /** Adds the row to the effects of the turn that made this claim. */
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
    synchronized void markAnswered(Effects effects, Effects.Answer<?> answer, byte[] encoded) {
        if (reply != null || erased) {
            return;
        }
        reply = encoded;
        storedBy = Long.MAX_VALUE;
        if (!turnStored && effects.isTurnOf(address)) {
            mark(effects); // it may share its commit with the row's first write, but never with a delete
        } else {
            effects.add(MessageIds.answer(key, seen()));
        }
        effects.output(new Effects.Output() {
            @Override
            @SuppressWarnings("unchecked") // a repeat has the same type of message
            public void release() {
                storedBy = node.committer().lastCommit();
                for (Ask<?> repeat : endRepeats()) {
                    new Effects.Answer<>((Ask<@Nullable Object>) repeat, answer.value(), answer.refusal()).release();
                }
            }

            @Override
            public void drop(AskException.Reason reason, String text, Throwable cause) {
                endRepeats().forEach(repeat -> repeat.abort(reason, text, cause));
            }
        });
    }

    private void mark(Effects effects) {
        effects.add(MessageIds.mark(key, seen(), isNew && !marked));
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

    /** An ask that has timed out stays with its holder for as long as this {@link #awaitsReply}. */
    private static void letGo(@Nullable Ask<?> first) {
        if (first != null && first.failure() != null) {
            first.leaveHolders();
        }
    }

    /** Has a repeated ask wait for the first one's reply, or returns false if that has left or will not come. */
    synchronized boolean join(Ask<?> repeat) {
        Ask.Failed failure = ask == null ? null : ask.failure();
        if (ask == null || (reply == null && failure != null && !isImpatience(failure))) {
            return false;
        }
        var waiting = new ArrayList<Ask<?>>(
                repeats.stream().filter(other -> !other.isDone()).toList());
        waiting.add(repeat);
        repeats = waiting;
        return true;
    }

    /** Returns whether only the asker has given up, so that a reply may still come. */
    private static boolean isImpatience(Ask.Failed failure) {
        return failure.reason() == AskException.Reason.TIMEOUT || failure.reason() == AskException.Reason.INTERRUPTED;
    }

    /** The first ask was given up. If that was its holder's doing, the repeats fail with it (G4). */
    void aborted(Ask.Failed failure) {
        Ask<?> first;
        synchronized (this) {
            if (isImpatience(failure) || reply != null) {
                return;
            }
            first = ask;
            ask = null;
        }
        letGo(first);
        endRepeats().forEach(repeat -> repeat.abort(failure));
    }

    /** Its entity no longer keeps track of it. A reply that still comes is stored all the same. */
    void orphan(boolean entityErased) {
        Ask<?> first;
        synchronized (this) {
            erased |= entityErased;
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

    synchronized MessageIds.Seen seen() {
        return new MessageIds.Seen(key.digest(), reply, expires);
    }

    long storedBy() {
        return storedBy;
    }

    /**
     * Encodes a reply that comes from outside any durable turn. What it returns stores the reply and then sends it, and
     * may be released once this claim's turn is stored.
     */
    Effects.Output storing(Effects.Answer<?> answer) {
        byte[] encoded = encode(answer);
        return () -> store(answer, encoded);
    }

    private void store(Effects.Answer<?> answer, byte[] encoded) {
        var effects = new Effects(node, null, CommitUnit.ANY_GENERATION);
        effects.output(answer);
        synchronized (this) { // so that the first reply is also the first to leave
            if (reply != null || !erased) {
                markAnswered(effects, answer, encoded);
                node.committer().submit(effects);
                return;
            }
        }
        answer.release();
    }
}
