package dev.troupe.durable.entity;

import dev.troupe.Reply;
import dev.troupe.core.mail.Ask;
import dev.troupe.core.mail.Envelope;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.store.MessageIds;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the message ids of a workflow's undo apart from those of its step, though both are given the same key (W2). While
 * an undo runs, an id that holds its key gets a mark that no handler sees. That goes by the id and not by the thread, so
 * the undo may use others.
 *
 * <p>An ask for a value stays unmarked unless that would clash. So an undo that asks just what its step asked gets the
 * step's reply (D4), which is how it finds out an unknown outcome.
 */
public final class UndoIds {
    /** How long every key is. */
    public static final int KEY_LENGTH = 39;

    /** An attempt of an undo. */
    public interface Undo {
        /** Makes it. */
        void run() throws Exception;
    }

    private static final String MARK = "\0undo";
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

    /** Returns an id as its sender gave it. */
    static String unmarked(String id) {
        return id.endsWith(MARK) ? id.substring(0, id.length() - MARK.length()) : id;
    }

    /** Returns the address under whose id the envelope is to go. For an undo's ask, it blocks on the store. */
    EntityPid<?> addressOf(EntityPid<?> to, Envelope envelope) {
        String id = to.messageId;
        if (id == null || running.isEmpty() || !holdsKey(id) || id.endsWith(MARK) || IN_STEP.isBound()) {
            return to;
        }
        if (envelope instanceof Ask<?> ask && asksForValue(to, ask.message(), ask)) {
            MessageIds.Key plain = Send.keyOf(to.address, to.codec(), ask.message(), id);
            MessageIds.Key marked = Send.keyOf(to.address, to.codec(), ask.message(), id + MARK);
            List<MessageIds.Sent> earlier = sent(to, plain);
            if (earlier.isEmpty()
                    ? sent(to, marked).isEmpty() // the step's id expires before the undo's
                    : earlier.stream().allMatch(first -> Arrays.equals(first.digest(), plain.digest()))) {
                return to;
            }
        }
        return to.node.pid(to.address, id + MARK, to::codec);
    }

    private boolean holdsKey(String id) {
        for (int from = 0; from + KEY_LENGTH <= id.length(); from++) {
            if (running.containsKey(id.substring(from, from + KEY_LENGTH))) {
                return true;
            }
        }
        return false;
    }

    private static boolean asksForValue(EntityPid<?> to, Object message, Reply<?> reply) {
        Codec<Object> answers = to.codec().answers(message, reply);
        return answers != null && !answers.name().equals("Void");
    }

    private static List<MessageIds.Sent> sent(EntityPid<?> to, MessageIds.Key key) {
        return to.node.reader().impatient().read(MessageIds.SENT, key.token(), to.node.nowMillis());
    }
}
