package dev.troupe.core.spi.mail;

import dev.troupe.AskException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The asks that one instance of an actor has seen, and has neither answered nor passed on (G4). Any thread may call it.
 */
public final class HeldAsks {
    private final Set<AskHolder> askHolders = new LinkedHashSet<>(); // guarded by this

    /** Creates an empty one. */
    public HeldAsks() {}

    synchronized void add(AskHolder askHolder) {
        askHolders.add(askHolder);
    }

    /** Stops tracking a holder. */
    public synchronized void remove(AskHolder askHolder) {
        askHolders.remove(askHolder);
    }

    /**
     * Returns whether an asker still waits. An ask that is held only for {@link Outputs#awaitsReply} does not count.
     */
    public synchronized boolean hasAskers() {
        for (AskHolder askHolder : askHolders) {
            if (askHolder.asks().stream().anyMatch(ask -> !ask.isDone())) {
                return true;
            }
        }
        return false;
    }

    /** Gives them all up, as their holder has ended. */
    public void release(AskException.Reason reason, String text, @Nullable Throwable cause) {
        List<AskHolder> held;
        synchronized (this) {
            held = List.copyOf(askHolders);
        }
        held.forEach(askHolder -> askHolder.release(reason, text, cause));
    }
}
