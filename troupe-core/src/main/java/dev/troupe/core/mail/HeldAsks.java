package dev.troupe.core.mail;

import dev.troupe.AskException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The asks that one instance of an actor has seen, and has neither answered nor passed on (G4). Any thread may call it. */
public final class HeldAsks {
    private final Set<Carrier> carriers = new LinkedHashSet<>(); // guarded by this

    /** Creates an empty one. */
    public HeldAsks() {}

    synchronized void add(Carrier carrier) {
        carriers.add(carrier);
    }

    /** Lets go of a carrier. */
    public synchronized void remove(Carrier carrier) {
        carriers.remove(carrier);
    }

    /** Returns whether an asker still waits. An ask that is held only for {@link Outputs#awaitsReply} does not count. */
    public synchronized boolean hasAskers() {
        for (Carrier carrier : carriers) {
            if (carrier.asks().stream().anyMatch(ask -> !ask.isDone())) {
                return true;
            }
        }
        return false;
    }

    /** Gives them all up, as their holder has ended. */
    public void release(AskException.Reason reason, String text, @Nullable Throwable cause) {
        List<Carrier> held;
        synchronized (this) {
            held = List.copyOf(carriers);
        }
        held.forEach(carrier -> carrier.release(reason, text, cause));
    }
}
