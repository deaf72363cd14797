package dev.troupe.durable.entity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.AskException;
import dev.troupe.core.mail.Ask;
import dev.troupe.core.mail.Outputs;
import dev.troupe.core.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Unit;
import dev.troupe.durable.store.MessageIds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message id that has taken effect in this process, and its first reply (D4). That reply may come later, from another
 * turn or another thread, even after the ask has timed out. It is always stored before it leaves.
 */
final class Claim implements Outputs {
    private static final byte VALUE = 0;
    private static final byte REFUSAL = 1;

    final MessageIds.Key key;
    final long expires;

    private final Node node;
    private final @Nullable Codec<Object> answers;
    private volatile long storedBy = Long.MAX_VALUE; // the commit that last wrote the row
    private volatile int generation; // until its turn is stored, a reply is stored only if that turn is

    // Guarded by this.
    private @Nullable Ask<?> ask; // until its reply has left, or none can be expected
    private byte @Nullable [] reply;
    private boolean erased;
    private boolean isNew; // until the row is first written
    private List<Ask<?>> repeats = List.of();

    Claim(Entity entity, Visit visit, MessageIds.Key key) {
        this.key = key;
        node = entity.node;
        generation = entity.generation();
        isNew = visit.keyIsNew;
        long retention = Target.nanos(entity.host.definition().tuning().retention, "retention") / 1_000_000;
        expires = Math.ceilDiv(node.nowMillis() + retention, 1000) * 1000; // equal values share an index entry
        answers = answersOf(entity, visit);
        ask = answers == null ? null : visit.ask();
    }

    static @Nullable Codec<Object> answersOf(Entity entity, Visit visit) {
        Ask<?> asked = visit.ask();
        return asked == null
                ? null
                : entity.host.definition().codecs().messages().answers(visit.message(), asked);
    }

    /** Answers a repeated ask with a stored reply. */
    @SuppressWarnings("unchecked") // the codec is that of the ask's own reply
    static Effects.Output replay(Node node, Ask<?> repeat, Codec<Object> answers, byte[] reply) {
        var ask = (Ask<@Nullable Object>) repeat;
        try {
            return reply[0] == VALUE
                    ? new Effects.Answer<>(ask, answers.decode(reply, 1, reply.length - 1, node.references()), null)
                    : Effects.Answer.refusing(ask, new RuntimeException(new String(reply, 1, reply.length - 1, UTF_8)));
        } catch (IllegalArgumentException e) {
            return Effects.Answer.refusing(ask, e);
        }
    }

    /** Returns the stored form of an answer, or throws if it has none. */
    byte[] encode(Effects.Answer<?> answer) {
        Throwable refusal = answer.refusal();
        byte[] content = refusal != null || answers == null
                ? String.valueOf(refusal).getBytes(UTF_8)
                : answers.encode(answer.value(), node.references());
        return ByteBuffer.allocate(1 + content.length)
                .put(refusal == null ? VALUE : REFUSAL)
                .put(content)
                .array();
    }

    synchronized boolean awaits(Ask<?> candidate) {
        return candidate.equals(ask);
    }

    /** Adds the row to the effects of the turn that made this claim. */
    synchronized void markUnanswered(Effects effects) {
        if (reply == null) {
            mark(effects);
            effects.output(() -> {
                storedBy = node.committer().lastCommit();
                generation = Unit.ANY_GENERATION;
            });
            if (ask != null && ask.diversion() == null) {
                ask.divert(this);
            }
        }
    }

    /** Adds the reply to effects that are about to be submitted, unless it is not the first. */
    synchronized void markAnswered(Effects effects, Effects.Answer<?> answer, byte[] encoded) {
        if (reply != null || erased) {
            return;
        }
        reply = encoded;
        storedBy = Long.MAX_VALUE;
        mark(effects);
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
        effects.add(MessageIds.mark(key, seen(), isNew));
        isNew = false;
    }

    private synchronized List<Ask<?>> endRepeats() {
        List<Ask<?>> waiting = repeats;
        repeats = List.of();
        ask = null;
        return waiting;
    }

    /** Has a repeated ask wait for the first one's reply, or returns false if that has left or will not come. */
    synchronized boolean join(Ask<?> repeat) {
        Ask.Failed failure = ask == null ? null : ask.failure();
        boolean gaveUp = failure != null
                && failure.reason() != AskException.Reason.TIMEOUT
                && failure.reason() != AskException.Reason.INTERRUPTED;
        if (ask == null || (reply == null && gaveUp)) {
            return false;
        }
        var waiting = new ArrayList<Ask<?>>(
                repeats.stream().filter(other -> !other.isDone()).toList());
        waiting.add(repeat);
        repeats = waiting;
        return true;
    }

    /** The instance that might have replied is gone. */
    synchronized void orphan(boolean entityErased) {
        erased |= entityErased;
        if (reply == null) {
            ask = null;
        }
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

    @Override
    public <R extends @Nullable Object> void holdAnswer(Ask<R> answered, R value) {
        store(new Effects.Answer<>(answered, value, null));
    }

    @Override
    public void holdRefusal(Ask<?> refused, Throwable cause) {
        store(Effects.Answer.refusing(refused, cause));
    }

    private void store(Effects.Answer<?> answer) {
        var effects = new Effects(node, null, generation);
        byte[] encoded = encode(answer);
        effects.output(answer);
        synchronized (this) { // so that the first reply is also the first to leave
            markAnswered(effects, answer, encoded);
            node.committer().submit(effects);
        }
    }

    @Override
    public <T> boolean holdTell(Target<T> target, T message, long maxWaitNanos) {
        throw new AssertionError("Only replies are diverted");
    }

    @Override
    public void beforeAsk(Target<?> target) {
        throw new AssertionError("Only replies are diverted");
    }
}
