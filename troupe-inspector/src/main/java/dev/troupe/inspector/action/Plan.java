package dev.troupe.inspector.action;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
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

    private static final int MOST_CHANGES = 10 * PAGE;

    /**
     * One change.
     *
     * @param target what it touches, for the log
     * @param apply returns false if there was nothing to change
     */
    record Change(String target, BooleanSupplier apply) {}

    static Plan of(String target, BooleanSupplier apply) {
        return new Plan(List.of(new Change(target, apply)), false, false);
    }

    static Plan always(String target, Runnable apply) {
        return of(target, () -> {
            apply.run();
            return true;
        });
    }

    /** Plans a change for each item of a list, whose pages of {@link #PAGE} items each follow the last item of another. */
    static <T> Plan ofAll(Function<@Nullable T, List<T>> pageAfter, Function<T, String> target, Predicate<T> apply) {
        var items = new ArrayList<T>(pageAfter.apply(null));
        for (int found = items.size(); found == PAGE && items.size() <= MOST_CHANGES; ) {
            List<T> page = pageAfter.apply(items.getLast());
            items.addAll(page);
            found = page.size();
        }
        return new Plan(
                items.stream()
                        .limit(MOST_CHANGES)
                        .map(item -> new Change(target.apply(item), () -> apply.test(item)))
                        .toList(),
                true,
                items.size() > MOST_CHANGES);
    }
}
