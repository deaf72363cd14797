package dev.troupe.testkit.check;

import dev.troupe.core.spi.mail.Target;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Finds messages and answers that change after they were sent (G1). It looks again before each turn, at each further send, and at the
 * end of the test, so that the finding does not depend on whether the sender or the receiver was quicker.
 */
final class Mutations {
    private static final int MESSAGES_WATCHED = 10_000;

    private record Sent(String route, Snapshot snapshot) {}

    private final List<Class<?>> exempt = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private final IdentityHashMap<Object, Sent> watched = new IdentityHashMap<>();
    private final Deque<Object> oldestFirst = new ArrayDeque<>();
    private final Set<String> findings = new LinkedHashSet<>();

    void allow(Class<?> type) {
        exempt.add(type);
    }

    /** Takes a snapshot of a message that is new, and compares one that is not with its snapshot. */
    synchronized void see(Object message, String how, Target<?> actor) {
        if (watched.containsKey(message)) {
            compare(message);
            return;
        }
        var snapshot = new Snapshot(message, part -> exempt.stream().anyMatch(type -> type.isInstance(part)));
        if (!snapshot.isEmpty()) {
            watched.put(message, new Sent(how + " " + actor.path(), snapshot));
            oldestFirst.addLast(message);
        }
        if (oldestFirst.size() > MESSAGES_WATCHED) {
            compare(oldestFirst.getFirst());
            watched.remove(oldestFirst.removeFirst());
        }
    }

    synchronized List<String> findings() {
        oldestFirst.forEach(this::compare);
        return List.copyOf(findings);
    }

    private void compare(Object message) {
        Sent sent = Objects.requireNonNull(watched.get(message));
        sent.snapshot()
                .change()
                .ifPresent(part -> findings.add(
                        "A " + message.getClass().getTypeName() + " changed after it was sent " + sent.route() + ", in "
                                + part + ". Messages are shared, so send a copy that nobody changes."));
    }
}
