package dev.troupe.inspector.view;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param total the length of the whole list
 * @param atLeast whether counting stopped at the total
 * @param next the value of the list's {@code after} parameter that gives the following page, or null on the last
 */
record Paged<R>(
        List<R> items,
        long total,
        boolean atLeast,
        @Nullable String next) {
    static final int SIZE = 50;

    /** The most that a count from the store goes to, so that a page which repeats it stays cheap. */
    static final long MOST_COUNTED = 10_000;

    /** Cuts a page from a list that is in memory. Here {@code after} is the number of items to skip. */
    static <T, R> Paged<R> of(List<T> all, long after, int size, Function<T, R> row) {
        List<R> items = all.stream().skip(after).limit(size).map(row).toList();
        return new Paged<>(items, all.size(), false, after + size < all.size() ? Long.toString(after + size) : null);
    }

    /** Cuts a page from a list that can be read only from its start. Here too {@code after} is the number to skip. */
    static <T, R> Paged<R> ofFirst(IntFunction<List<T>> first, long total, long after, Function<T, R> row) {
        List<T> read = after > total ? List.of() : first.apply(Math.toIntExact(after + SIZE + 1));
        Paged<R> page = of(read, after, SIZE, row);
        return new Paged<>(page.items(), total, false, page.next());
    }

    /** Returns the cursor of a page from the store, for which one item more than {@link #SIZE} was asked. */
    static <T> @Nullable String next(List<T> found, Function<T, String> cursor) {
        return found.size() > SIZE ? cursor.apply(found.get(SIZE - 1)) : null;
    }
}
