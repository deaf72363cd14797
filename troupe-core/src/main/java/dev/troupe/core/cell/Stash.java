package dev.troupe.core.cell;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SequencedCollection;
import org.jspecify.annotations.Nullable;

/** Messages that have left the mailbox unhandled: those set aside, and those that go ahead of it. Turn owner only. */
final class Stash {
    private final Cell<?> cell;
    private final int capacity;
    private final Deque<Envelope> stashed = new ArrayDeque<>();
    private final Deque<Envelope> unstashed = new ArrayDeque<>(1);
    private @Nullable Envelope stashedInThisTurn;

    Stash(Cell<?> cell) {
        this.cell = cell;
        capacity = cell.settings().capacity();
    }

    void stash(Envelope current) {
        if (current.equals(stashedInThisTurn)) {
            throw new IllegalStateException(cell.path() + " has stashed this message already");
        }
        if (stashed.size() >= capacity) {
            throw new IllegalStateException("The stash of " + cell.path() + " is full at " + capacity
                    + " messages. Unstash sooner, or raise the mailbox capacity.");
        }
        stashed.addLast(current);
        stashedInThisTurn = current;
    }

    /** Returns whether the turn that has just ended stashed its message. */
    boolean tookInThisTurn(Envelope current) {
        boolean took = current.equals(stashedInThisTurn);
        stashedInThisTurn = null;
        return took;
    }

    /** Undoes this turn's stashing of the envelope, if there was one. */
    void takeBack(Envelope current) {
        if (current.equals(stashedInThisTurn)) {
            stashedInThisTurn = null;
            if (!stashed.removeLastOccurrence(current)) {
                unstashed.remove(current);
            }
        }
    }

    /** Returns whether there was anything to unstash. */
    boolean unstashAll() {
        boolean any = !stashed.isEmpty();
        putInFront(stashed);
        stashed.clear();
        return any;
    }

    void putInFront(SequencedCollection<Envelope> envelopes) {
        envelopes.reversed().forEach(unstashed::addFirst);
    }

    void putBehindUnstashed(Envelope envelope) {
        unstashed.addLast(envelope);
    }

    @Nullable
    Envelope nextUnstashed() {
        return unstashed.pollFirst();
    }

    boolean hasUnstashed() {
        return !unstashed.isEmpty();
    }

    boolean isEmpty() {
        return stashed.isEmpty() && unstashed.isEmpty();
    }

    void discard(boolean unstashedToo, @Nullable Throwable cause) {
        for (Deque<Envelope> envelopes : unstashedToo ? List.of(stashed, unstashed) : List.of(stashed)) {
            envelopes.forEach(envelope -> envelope.discard(cell, DeadLetter.Reason.STOPPED, cause));
            envelopes.clear();
        }
    }
}
