package dev.troupe.core.cell;

import dev.troupe.core.spi.mail.Target.Watcher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The watchers of one actor. Each is notified once, when the actor stops. */
final class Watchers {
    // Guarded by this.
    private @Nullable Watcher first; // most actors have one at most
    private @Nullable Set<Watcher> later;
    private boolean ended;

    /** Returns false if the actor has stopped already. */
    synchronized boolean add(Watcher watcher) {
        if (ended) {
            return false;
        }
        if (isEmpty()) {
            first = watcher;
        } else if (!watcher.equals(first)) {
            if (later == null) {
                later = new LinkedHashSet<>();
            }
            later.add(watcher);
        }
        return true;
    }

    synchronized void remove(Watcher watcher) {
        if (watcher.equals(first)) {
            first = null;
        } else if (later != null) {
            later.remove(watcher);
        }
    }

    /** Returns whether one of them rules out a passivation. */
    synchronized boolean keepRunning() {
        return (first != null && first.keepsRunning())
                || (later != null && later.stream().anyMatch(Watcher::keepsRunning));
    }

    private boolean isEmpty() {
        return first == null && (later == null || later.isEmpty());
    }

    /** Retires a passivating actor and closes the list, unless a watcher keeps it running. Returns whether it did. */
    synchronized boolean endIfPassivated(BooleanSupplier retire) {
        ended = !keepRunning() && retire.getAsBoolean();
        return ended;
    }

    /** Removes and returns the watchers of an actor that is gone, and turns later ones away. */
    synchronized List<Watcher> takeAll() {
        ended = true;
        return takeUnless(() -> false);
    }

    /** Removes and returns the watchers, unless they are to wait for a stop that is under way. */
    synchronized List<Watcher> takeUnless(BooleanSupplier stopping) {
        if (isEmpty() || stopping.getAsBoolean()) {
            return List.of();
        }
        var taken = new ArrayList<Watcher>(1);
        if (first != null) {
            taken.add(first);
        }
        if (later != null) {
            taken.addAll(later);
        }
        first = null;
        later = null;
        return taken;
    }
}
