package dev.troupe.durable.entity;

import dev.troupe.durable.store.Address;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the message ids of a workflow's undo apart from those of its step, though both are given the same key (W2). While
 * an undo runs, an id that holds its key gets a mark that no handler sees. That goes by the id and not by the thread, so
 * the undo may use others.
 *
 * <p>The receiver takes the mark off again unless that would clash; see {@link Deduplicator}. So an undo that sends just what its
 * step sent makes a repeat (D4), which is how it settles an unknown outcome.
 */
public final class UndoIds {
    /** How long every key is. */
    public static final int KEY_LENGTH = 39;

    /** An attempt of an undo. */
    public interface Undo {
        /** Makes it. */
        void run() throws Exception;
    }

    // Longer than any id that may be given, so none of those ends in it.
    private static final String MARK = "\0".repeat(Address.MAX_LENGTH) + "undo";
    private static final ScopedValue<Boolean> IN_STEP = ScopedValue.newInstance();

    private final Map<String, Integer> running = new ConcurrentHashMap<>(); // attempts, by key

    UndoIds() {}

    /** Runs an attempt of a step, which may outlast its timeout, and so overlap its undo. */
    public static <R extends @Nullable Object> R step(Callable<R> attempt) throws Exception {
        return ScopedValue.where(IN_STEP, true).call(attempt::call);
    }

    /** Runs an attempt of an undo. */
    public void undo(String key, Undo attempt) throws Exception {
        running.merge(key, 1, Integer::sum);
        try {
            attempt.run();
        } finally {
            running.compute(key, (_, attempts) -> attempts == null || attempts == 1 ? null : attempts - 1);
        }
    }

    static boolean isMarked(String id) {
        return id.endsWith(MARK);
    }

    /** Returns an id as its sender gave it. */
    static String unmarked(String id) {
        return isMarked(id) ? id.substring(0, id.length() - MARK.length()) : id;
    }

    /** Returns the address under whose id a message is to go. */
    EntityPid<?> addressOf(EntityPid<?> to) {
        String id = to.messageId;
        return id == null || running.isEmpty() || !holdsKey(id) || isMarked(id) || IN_STEP.isBound()
                ? to
                : to.node.pid(to.address, id + MARK, to::codec);
    }

    private boolean holdsKey(String id) {
        for (int from = 0; from + KEY_LENGTH <= id.length(); from++) {
            if (running.containsKey(id.substring(from, from + KEY_LENGTH))) {
                return true;
            }
        }
        return false;
    }
}
