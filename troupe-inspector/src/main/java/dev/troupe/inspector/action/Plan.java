package dev.troupe.inspector.action;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an action would touch.
 *
 * @param filtered whether a filter chose the changes, so that their number must be confirmed
 * @param more whether further matches are left for another request
 */
record Plan(List<Change> changes, boolean filtered, boolean more) {
    static final int PAGE = 1000;

    private static final int MOST_ITEMS = 10 * PAGE;

    /**
     * A change to one item, or to several at once.
     *
     * @param target what it touches, for the log
     * @param apply returns how many of the items it has changed
     */
    record Change(String target, int items, IntSupplier apply) {
        static Change of(String target, BooleanSupplier apply) {
            return new Change(target, 1, () -> apply.getAsBoolean() ? 1 : 0);
        }
    }

    static Plan of(Change change) {
        return new Plan(List.of(change), false, false);
    }

    static Plan of(String target, BooleanSupplier apply) {
        return of(Change.of(target, apply));
    }

    static Plan always(String target, Runnable apply) {
        return of(target, () -> {
            apply.run();
            return true;
        });
    }

    /**
     * Plans a change for each wanted item of a list, whose pages of {@link #PAGE} items each follow the last item of
     * another.
     */
    static <T> Plan ofAll(
            Function<@Nullable T, List<T>> pageAfter,
            Predicate<T> wanted,
            Function<T, String> target,
            Predicate<T> apply) {
        return ofAll(
                pageAfter,
                wanted,
                items -> items.stream()
                        .map(item -> Change.of(target.apply(item), () -> apply.test(item)))
                        .toList());
    }

    /** Plans changes that may each take several items of such a list. */
    static <T> Plan ofAll(
            Function<@Nullable T, List<T>> pageAfter, Predicate<T> wanted, Function<List<T>, List<Change>> changes) {
        List<T> page = pageAfter.apply(null);
        var items = new ArrayList<T>(page.stream().filter(wanted).toList());
        while (page.size() == PAGE && items.size() <= MOST_ITEMS) {
            page = pageAfter.apply(page.getLast());
            page.stream().filter(wanted).forEach(items::add);
        }
        return new Plan(
                changes.apply(items.subList(0, Math.min(items.size(), MOST_ITEMS))), true, items.size() > MOST_ITEMS);
    }

    int items() {
        return changes.stream().mapToInt(Change::items).sum();
    }
}
