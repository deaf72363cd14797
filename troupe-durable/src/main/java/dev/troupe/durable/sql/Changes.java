package dev.troupe.durable.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one commit. They run in no fixed order and do not see each other, so no two may touch the same row. Those
 * that could are given a key, and only the last with each key runs.
 */
public final class Changes {
    /**
     * One row for one statement.
     *
     * @param key names the row, if a later change to it may come in the same commit
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Change(
            Sql sql, @Nullable Object key, @Nullable Object[] values) {
        /** Returns a change to a row that nothing else in its commit touches. */
        public static Change of(Sql sql, @Nullable Object... values) {
            return new Change(sql, null, values);
        }

        /** Returns about how much memory it takes. */
        public int bytes() {
            int bytes = 128;
            for (Object value : values) {
                bytes += value instanceof byte[] data ? data.length : value instanceof String text ? text.length() : 0;
            }
            return bytes;
        }

        /** Returns a change that replaces an earlier one with an equal key. */
        public static Change keyed(Object key, Sql sql, @Nullable Object... values) {
            return new Change(sql, key, values);
        }

        /** Returns a change that is left out of a commit that has, earlier or later, a change with one of these keys. */
        public static Change unless(List<Object> keys, Sql sql, @Nullable Object... values) {
            return new Change(sql, new Unless(keys), values);
        }
    }

    private record Unless(List<Object> keys) {}

    private final SortedMap<Sql, List<@Nullable Object[]>> rows = new TreeMap<>(Comparator.comparingInt(Sql::rank));
    private final SequencedMap<Object, Change> keyed = new LinkedHashMap<>();

    /** Adds a change. Of one without a key, it returns the low bits of its {@code :id}. */
    public int add(Change change) {
        if (change.key() != null) {
            keyed.putLast(change.key(), change);
            return 0;
        }
        return append(change);
    }

    /** Returns whether there is nothing to write. */
    public boolean isEmpty() {
        return rows.isEmpty() && keyed.isEmpty();
    }

    /** Returns the rows of each statement, with the statements always in the same order. */
    SortedMap<Sql, List<@Nullable Object[]>> byStatement() {
        for (Change change : keyed.values()) {
            if (!(change.key() instanceof Unless(var keys)) || keys.stream().noneMatch(keyed::containsKey)) {
                append(change);
            }
        }
        keyed.clear();
        return Collections.unmodifiableSortedMap(rows);
    }

    private int append(Change change) {
        var list = rows.computeIfAbsent(change.sql(), _ -> new ArrayList<>());
        list.add(change.values());
        return list.size();
    }
}
