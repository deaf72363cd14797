package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import org.jspecify.annotations.Nullable;

/**
 * Takes what other threads send to a reply that a durable turn was given, and holds it until that turn is stored (D2).
 * From then on it passes replies on, through the ask's {@link DedupRecord} if it has one.
 */
final class ReplyGate implements Outputs, Effects.Output {
    private final Ask<?> ask;
    private final @Nullable DedupRecord earlier;

    // Guarded by this.
    private @Nullable DedupRecord claim;
    private Effects.@Nullable Output held; // only the first reply counts
    private boolean open;

    private ReplyGate(Ask<?> ask, @Nullable DedupRecord own) {
        this.ask = ask;
        earlier = claimOf(ask);
        claim = earlier != null ? earlier : own;
    }

    /** Shuts a gate in front of an ask, whose turn is about to begin with this claim or none. */
    static ReplyGate shut(Ask<?> ask, @Nullable DedupRecord claim) {
        var gate = new ReplyGate(ask, claim != null && claim.awaits(ask) ? claim : null);
        ask.divert(gate);
        return gate;
    }

    /** Returns the claim that stores the ask's reply, wherever that is sent from. */
    static @Nullable DedupRecord claimOf(Ask<?> ask) {
        return ask.diversion() instanceof ReplyGate gate ? gate.claim() : null;
    }

    private synchronized @Nullable DedupRecord claim() {
        return claim;
    }

    /** The turn leaves no message id behind. */
    synchronized void unclaim() {
        claim = earlier;
    }

    /** The turn has crashed, and will run again. What was sent meanwhile is forgotten. */
    synchronized void withdraw() {
        unclaim();
        held = null;
        open = true;
    }

    @Override
    public void release() {
        Effects.Output reply;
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
        pass(new Effects.Answer<>(answered, value, null));
    }

    @Override
    public void holdRefusal(Ask<?> refused, Throwable cause) {
        pass(Effects.Answer.refusing(refused, cause));
    }

    private void pass(Effects.Answer<?> answer) {
        DedupRecord storing = claim();
        Effects.Output reply = storing == null ? answer : storing.storing(answer);
        synchronized (this) {
            if (!open) {
                held = held == null ? reply : held;
                return;
            }
        }
        reply.release();
    }

    @Override
    public void aborted(Ask.Failed failure) {
        DedupRecord told = claim();
        if (told != null) {
            told.aborted(failure);
        }
    }

    @Override
    public boolean awaitsReply() {
        DedupRecord waiting = claim();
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
