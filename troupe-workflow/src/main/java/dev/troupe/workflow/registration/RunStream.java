package dev.troupe.workflow.registration;

import dev.troupe.workflow.step.Values;
import dev.troupe.workflow.table.StreamTable;
import dev.troupe.workflow.table.StreamTable.Item;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the values of one class that a run has published. */
record RunStream<T>(Registration<?, ?> workflow, String id, Values<T> values) {
    /** Returns the last value that has not been withdrawn. */
    Optional<T> latest() {
        Map<String, Long> withdrawnFrom = new HashMap<>(); // by step; reading backwards, a withdrawal comes first
        for (List<Item> page = before(Long.MAX_VALUE);
                !page.isEmpty();
                page = before(page.getLast().offset())) {
            for (Item item : page) {
                if (item.withdraws() > 0) {
                    withdrawnFrom.put(item.step(), item.withdraws());
                } else if (values.includes(item.value())
                        && item.offset() < withdrawnFrom.getOrDefault(item.step(), Long.MAX_VALUE)) {
                    return Optional.of(decode(item));
                }
            }
        }
        return Optional.empty();
    }

    private List<Item> before(long offset) {
        return StreamTable.before(workflow.readsOf(id), workflow.name(), id, offset);
    }

    private T decode(Item item) {
        return values.decodeAnswer(item.value().value(), workflow.host().references());
    }
}
