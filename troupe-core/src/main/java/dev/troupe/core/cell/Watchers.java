package dev.troupe.core.cell;

import dev.troupe.core.mail.Target.Watcher;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Those who want to know when one actor stops. Each is told once. */
final class Watchers {
    // Guarded by this.
    private @Nullable Set<Watcher> waiting;
    private boolean ended;

    /** Returns false if the actor has stopped already. */
    synchronized boolean add(Watcher watcher) {
        if (ended) {
            return false;
        }
        if (waiting == null) {
            waiting = LinkedHashSet.newLinkedHashSet(2);
        }
        waiting.add(watcher);
        return true;
    }

    synchronized void remove(Watcher watcher) {
        if (waiting != null) {
            waiting.remove(watcher);
        }
    }

    synchronized boolean isEmpty() {
        return waiting == null || waiting.isEmpty();
    }

    /** Ends the list if nobody watches and the actor can retire, so that no watcher ever sees a passivation. */
    synchronized boolean endUnseen(BooleanSupplier retire) {
        ended = isEmpty() && retire.getAsBoolean();
        return ended;
    }

    /** Removes and returns the watchers of an actor that is gone, and turns later ones away. */
    synchronized List<Watcher> takeAll() {
        ended = true;
        return takeUnless(() -> false);
    }

    /** Removes and returns the watchers, unless they are to wait for a stop that is under way. */
    synchronized List<Watcher> takeUnless(BooleanSupplier stopping) {
        if (waiting == null || stopping.getAsBoolean()) {
            return List.of();
        }
        List<Watcher> taken = List.copyOf(waiting);
        waiting = null;
        return taken;
    }
}
