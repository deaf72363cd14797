package dev.troupe.workflow.history;

import dev.troupe.workflow.history.RunEvent.Signalled;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The signals that a run has been sent. */
public final class Signals {
    private final Set<String> ids = new HashSet<>();
    private final Map<String, Map<String, Signalled>> unread = new HashMap<>(); // by name, then by id

    Signals() {}

    void add(Signalled signal) {
        ids.add(signal.id());
        unread.computeIfAbsent(signal.name(), _ -> new LinkedHashMap<>()).put(signal.id(), signal);
    }

    Signalled take(String name, String id) {
        return Objects.requireNonNull(unread.getOrDefault(name, Map.of()).remove(id));
    }

    /** Returns whether one had this id. */
    public boolean has(String id) {
        return ids.contains(id);
    }

    /** Returns how many there have been. */
    public int count() {
        return ids.size();
    }

    /** Returns those of this name that no wait has taken, oldest first. */
    public Collection<Signalled> unread(String name) {
        return unread.getOrDefault(name, Map.of()).values();
    }

    List<String> unreadNames() {
        return unread.values().stream()
                .flatMap(byId -> byId.values().stream())
                .sorted(Comparator.comparingLong(Signalled::at))
                .map(Signalled::name)
                .toList();
    }
}
