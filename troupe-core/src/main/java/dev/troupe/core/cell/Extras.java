package dev.troupe.core.cell;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.AskHolder;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.HeldAsks;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The parts of an actor that most actors never use, each made when it is first needed. */
final class Extras<T> {
    final Lifecycle<T> lifecycle;

    /** Where a suspended actor goes on. The signal word publishes it. */
    @Nullable
    Envelope bookmark;

    /** The path of an actor that has crashed, since each crash needs it. Any thread reads it, and may miss it. */
    @Nullable
    String path;

    private final Cell<T> cell;

    // Any thread; made under this object's lock.
    private volatile @Nullable Family children;
    private volatile @Nullable Queue<ControlRequest> requests;
    private volatile @Nullable Watchers watchers;

    // Turn owner only.
    private @Nullable Stash stash;
    private @Nullable TimersAndPipes<T> timersAndPipes;
    private @Nullable Watches<T> watches;
    private @Nullable HeldAsks heldAsks;

    Extras(Cell<T> cell) {
        this.cell = cell;
        lifecycle = new Lifecycle<>(cell);
    }

    Family children() {
        Family known = children;
        return known != null ? known : makeChildren();
    }

    private synchronized Family makeChildren() {
        if (children == null) {
            children = new Family(cell);
        }
        return children;
    }

    @Nullable
    Family childrenIfAny() {
        return children;
    }

    synchronized Queue<ControlRequest> requests() {
        if (requests == null) {
            requests = new ConcurrentLinkedQueue<>();
        }
        return requests;
    }

    @Nullable
    ControlRequest nextRequest() {
        Queue<ControlRequest> known = requests;
        return known == null ? null : known.poll();
    }

    Watchers watchers() {
        Watchers known = watchers;
        return known != null ? known : makeWatchers();
    }

    private synchronized Watchers makeWatchers() {
        if (watchers == null) {
            watchers = new Watchers();
        }
        return watchers;
    }

    Stash stash() {
        if (stash == null) {
            stash = new Stash(cell);
            cell.endBatch(); // a running batch may not have seen these extras yet
        }
        return stash;
    }

    @Nullable
    Envelope nextUnstashed() {
        return stash == null ? null : stash.nextUnstashed();
    }

    boolean hasUnstashed() {
        return stash != null && stash.hasUnstashed();
    }

    TimersAndPipes<T> timersAndPipes() {
        if (timersAndPipes == null) {
            timersAndPipes = new TimersAndPipes<>(cell);
        }
        return timersAndPipes;
    }

    Watches<T> watches() {
        if (watches == null) {
            watches = new Watches<>(cell);
        }
        return watches;
    }

    HeldAsks heldAsks() {
        if (heldAsks == null) {
            heldAsks = new HeldAsks();
        }
        return heldAsks;
    }

    /** Notes that a handler has returned. Returns whether its message is handled, rather than stashed. */
    boolean afterTurn(Envelope envelope) {
        lifecycle.afterTurn();
        return stash == null || !stash.tookInThisTurn(envelope);
    }

    /** Lets go of an envelope that is settled some other way. */
    void forget(Envelope envelope) {
        if (stash != null) {
            stash.takeBack(envelope);
        }
        if (heldAsks != null && envelope instanceof AskHolder askHolder) {
            heldAsks.remove(askHolder);
        }
    }

    /** Ends what belongs to the instance, apart from its children: open asks (G4), timers, pipes and watches (G8). */
    void endInstance(AskException.Reason reason, String what, @Nullable Throwable cause) {
        if (heldAsks != null) {
            heldAsks.release(reason, cell.path() + " " + what + " before it answered", cause);
            heldAsks = null;
        }
        if (timersAndPipes != null) {
            timersAndPipes.cancelAll();
        }
        if (watches != null) {
            watches.cancelAll();
        }
    }

    /** Makes dead letters of the stash, and of the unstashed messages too if the actor will not be back. */
    void discardStash(boolean unstashedToo, @Nullable Throwable cause) {
        if (stash != null) {
            stash.discard(unstashedToo, cause);
        }
    }

    /** Returns whether anything keeps an entity from being passivated. */
    boolean preventsPassivation() {
        Family family = children;
        Watchers watching = watchers;
        return (stash != null && !stash.isEmpty())
                || (heldAsks != null && heldAsks.hasAskers())
                || (timersAndPipes != null && !timersAndPipes.isEmpty())
                || (watches != null && !watches.isEmpty())
                || (watching != null && watching.keepRunning())
                || (family != null && !family.isEmpty());
    }
}
