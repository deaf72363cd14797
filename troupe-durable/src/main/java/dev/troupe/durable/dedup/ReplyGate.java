package dev.troupe.durable.dedup;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.turn.HeldOutput;
import dev.troupe.durable.turn.HeldReply;
import org.jspecify.annotations.Nullable;

/**
 * Takes what other threads send to a reply that a durable turn was given, and holds it until that turn is stored (D2).
 * From then on it passes replies on, through the ask's {@link DedupRecord} if it has one.
 */
public final class ReplyGate implements Outputs, HeldOutput {
    private final Ask<?> ask;
    private final @Nullable DedupRecord earlier;

    // Guarded by this.
    private @Nullable DedupRecord record;
    private @Nullable HeldOutput held; // only the first reply counts
    private boolean open;
    private @Nullable Runnable whenReplied;

    private ReplyGate(Ask<?> ask, @Nullable DedupRecord own) {
        this.ask = ask;
        earlier = recordOf(ask);
        record = earlier != null ? earlier : own;
    }

    /** Shuts a gate in front of an ask, whose turn is about to begin with this record or none. */
    public static ReplyGate shut(Ask<?> ask, @Nullable DedupRecord record) {
        var gate = new ReplyGate(ask, record != null && record.awaits(ask) ? record : null);
        ask.divert(gate);
        return gate;
    }

    /** Returns the record that stores the ask's reply, wherever that is sent from. */
    public static @Nullable DedupRecord recordOf(Ask<?> ask) {
        return ask.diversion() instanceof ReplyGate gate ? gate.dedupRecord() : null;
    }

    private synchronized @Nullable DedupRecord dedupRecord() {
        return record;
    }

    /** The turn leaves no message id behind. */
    public synchronized void dropOwnRecord() {
        record = earlier;
    }

    /** The turn has crashed, and will run again. What was sent meanwhile is forgotten. */
    public synchronized void withdraw() {
        dropOwnRecord();
        held = null;
        open = true;
    }

    /**
     * Runs an action once a reply is held. A turn that has nothing else to store or send waits until then before it asks the
     * writer to open the gate, since that takes a round trip for which the next commit would wait.
     */
    public void whenReplied(Runnable action) {
        synchronized (this) {
            if (held == null) {
                whenReplied = action;
                return;
            }
        }
        action.run();
    }

    @Override
    public void release() {
        HeldOutput reply;
        synchronized (this) {
            reply = held;
            open = reply == null; // or else no second reply can overtake it
        }
        if (reply != null) {
            reply.release();
            synchronized (this) {
                held = null;
                open = true;
            }
        }
    }

    @Override
    public void drop(AskException.Reason reason, String text, Throwable cause) {
        ask.abort(reason, text, cause);
    }

    @Override
    public <R extends @Nullable Object> void holdAnswer(Ask<R> answered, R value) {
        pass(new HeldReply<>(answered, value, null));
    }

    @Override
    public void holdRefusal(Ask<?> refused, Throwable cause) {
        pass(HeldReply.refusing(refused, cause));
    }

    private void pass(HeldReply<?> answer) {
        DedupRecord storing = dedupRecord();
        HeldOutput reply = storing == null ? answer : storing.storing(answer);
        Runnable next;
        synchronized (this) {
            if (open) {
                next = reply::release;
            } else {
                held = held == null ? reply : held;
                next = whenReplied;
                whenReplied = null;
            }
        }
        if (next != null) {
            next.run();
        }
    }

    @Override
    public void aborted(Ask.Failed failure) {
        DedupRecord told = dedupRecord();
        if (told != null) {
            told.aborted(failure);
        }
    }

    @Override
    public boolean awaitsReply() {
        DedupRecord waiting = dedupRecord();
        return waiting != null && waiting.awaitsReply();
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
