package dev.troupe.workflow.step;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.codec.Codec;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The classes of results and signals, and the {@code changed} guards, that a workflow's method has used in this process.
 * Only running the method shows them, and {@code Durable.verifyRollback} compares them between releases. Thread-safe.
 */
public final class UsedValues {
    private static final int MOST_GUARDS = 1000; // a guard in a loop may have a new name each time

    private final Set<Values<?>> classes = ConcurrentHashMap.newKeySet();
    private final Set<String> guards = ConcurrentHashMap.newKeySet();
    private final Map<String, Codec<Object>> byName = new ConcurrentHashMap<>();

    UsedValues() {}

    /** Notes the class of a call's result. It goes by its stored name, and if another class has that, by the call too. */
    public void add(Values<?> values, String call) {
        if (values.type() != Void.class && !classes.contains(values) && classes.add(values)) {
            String name = values.codec().name();
            if (byName.putIfAbsent(name, values.codec()) != null) {
                byName.put(name + " of " + Paths.quote(call), values.codec());
            }
        }
    }

    /** Notes a guard. */
    public void addGuard(String name) {
        if (!guards.contains(name) && guards.size() < MOST_GUARDS) {
            guards.add(name);
        }
    }

    /** Returns a copy, by names that are the same in every release. A guard stands for no value. */
    public Map<String, Codec<Object>> byName() {
        var all = new HashMap<>(byName);
        guards.forEach(name ->
                all.put("the branch " + Paths.quote(name), Values.of(Void.class).codec()));
        return all;
    }
}
