package dev.troupe.workflow.history;

import dev.troupe.workflow.history.RunEvent.Signalled;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;

/** The signals that a run has been sent. */
public final class Signals {
    /** The most signals between a run's start, or a {@code continueAs}, and the next. */
    public static final int MAX_COUNT = 50_000;

    final SequencedSet<String> ids = new LinkedHashSet<>(); // oldest first
    int count;
    private final Map<String, Map<String, Signalled>> unread = new HashMap<>(); // by name, then by id
    private final SequencedSet<Signalled> arrivals = new LinkedHashSet<>(); // the unread; their times may go back

    Signals() {}

    void add(Signalled signal) {
        ids.add(signal.id());
        count++;
        arrivals.add(signal);
        unread.computeIfAbsent(signal.name(), _ -> new LinkedHashMap<>()).put(signal.id(), signal);
    }

    Signalled take(String name, String id) {
        Signalled signal =
                Objects.requireNonNull(unread.getOrDefault(name, Map.of()).remove(id));
        arrivals.remove(signal);
        return signal;
    }

    /** Begins the count afresh at a {@code continueAs}. The unread signals stay, and so do the latest ids. */
    void carryOver() {
        count = arrivals.size();
        unread.values().removeIf(Map::isEmpty);
        while (ids.size() > MAX_COUNT) {
            ids.removeFirst();
        }
    }

    /** Returns whether a signal had this id. */
    public boolean has(String name, String id) {
        return ids.contains(id) || unread.getOrDefault(name, Map.of()).containsKey(id);
    }

    /** Returns how many signals count towards {@link #MAX_COUNT}. */
    public int count() {
        return count;
    }

    /** Returns those of this name that no wait has taken, oldest first. */
    public Collection<Signalled> unread(String name) {
        return unread.getOrDefault(name, Map.of()).values();
    }

    /** Returns all that no wait has taken, oldest first. */
    public List<Signalled> unread() {
        return List.copyOf(arrivals);
    }
}
