package dev.troupe.core.spi.mail;

import dev.troupe.AskException;
import dev.troupe.DeadLetter;
import dev.troupe.core.spi.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An envelope whose message carries asks. Whoever has the envelope holds them, until they end or are passed on (G4).
 */
public class AskHolder extends Envelope {
    private List<Ask<?>> passed = List.of(); // set before the envelope is sent
    private boolean opened; // the receiver's turn writes it; see Ask.passTo
    private boolean copyOfAsk; // set before the envelope is sent
    private int givenUp; // how many leading asks of `passed` are no longer held; a stale value only costs time
    private volatile @Nullable HeldAsks keptIn;

    AskHolder(@Nullable Object message, @Nullable Trace trace) {
        super(message, trace);
    }

    /** Makes this the holder of the asks, in place of the sender. */
    final void takeOver(List<Ask<?>> asks, @Nullable LocalActor<?> sender) {
        passed = asks;
        for (Ask<?> ask : asks) {
            ask.passTo(this, sender);
        }
    }

    /** Returns the asks in the message, whoever holds them now. */
    public List<Ask<?>> asks() {
        return passed;
    }

    final List<Ask<?>> passed() {
        return passed;
    }

    final boolean wasOpened() {
        return opened;
    }

    @Override
    public @Nullable Object open() {
        if (!markAllSeen()) {
            discard(receiver(), DeadLetter.Reason.ABANDONED, null);
            return null;
        }
        opened = true;
        return message();
    }

    /** Notes that a handler may see the message. Returns false if an asker has been told that none ever will. */
    public boolean markAllSeen() {
        for (int i = 0; i < passed.size(); i++) {
            if (!passed.get(i).markSeen()) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether this still holds an ask whose reply is wanted. */
    public boolean holdsAny() {
        for (int i = givenUp; i < passed.size(); i++) {
            if (passed.get(i).isHeldBy(this)) {
                return true;
            }
            givenUp = i + 1;
        }
        return false;
    }

    /** Adds this to an actor's held asks. It removes itself once {@link #holdsAny} is false. */
    public final void keepIn(HeldAsks held) {
        held.add(this);
        keptIn = held;
        leaveIfEmpty();
    }

    final void leaveIfEmpty() {
        HeldAsks held = keptIn;
        if (held != null && !holdsAny()) {
            held.remove(this);
        }
    }

    @Override
    public final List<Envelope> copies(int count, MailContext mailContext) {
        var copies = new ArrayList<Envelope>(count);
        for (int i = 0; i < count; i++) {
            var copy = new AskHolder(message(), trace(mailContext));
            copy.passed = asks();
            copy.copyOfAsk = isRequest();
            copies.add(copy);
        }
        for (Ask<?> ask : asks()) {
            ask.replaceHolder(this, copies.stream().map(AskHolder.class::cast).toList());
        }
        return copies;
    }

    @Override
    public final void discard(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        super.discard(target, reason, cause);
        String path = target.path();
        Consumer<List<Ask<?>>> fail = switch (reason) {
            case STOPPED -> releasing(AskException.Reason.STOPPED, path + " has stopped", cause);
            case CRASHED -> releasing(AskException.Reason.CRASHED, path + " crashed on the request", cause);
            case MAILBOX_FULL ->
                releasing(AskException.Reason.MAILBOX_FULL, "The mailbox of " + path + " is full", cause);
            case UNREACHABLE -> releasing(AskException.Reason.UNREACHABLE, path + " could not be reached", cause);
            case INTERRUPTED, CANCELLED, ABANDONED ->
                releasing(AskException.Reason.INTERRUPTED, "The request to " + path + " was given up", cause);
        };
        // A turn that could not pass on an ask holds it until the turn ends, since it may still answer or try another
        // actor. The turn's own request fails now, since the turn is about to wait for it.
        ThreadContext context = ThreadContext.current();
        List<Ask<?>> asks = asks();
        int handedOn = isRequest() ? asks.size() - 1 : asks.size();
        if (handedOn > 0 && context.deferIfSending(() -> fail.accept(asks))) {
            receiver = context.actor();
            opened = true;
            fail.accept(asks.subList(handedOn, asks.size()));
        } else {
            fail.accept(asks);
        }
    }

    /** Returns whether the message was built for the last of {@link #asks}. */
    private boolean isRequest() {
        return copyOfAsk || this instanceof Ask<?>;
    }

    /** Gives up the asks that this holds. Each fails, unless another copy still holds it. */
    public final void release(AskException.Reason reason, String text, @Nullable Throwable cause) {
        releasing(reason, text, cause).accept(asks());
    }

    private Consumer<List<Ask<?>>> releasing(AskException.Reason reason, String text, @Nullable Throwable cause) {
        return asks -> {
            for (Ask<?> ask : asks) {
                if (ask.replaceHolder(this, List.of())) {
                    ask.abort(reason, text, cause);
                }
            }
        };
    }
}
