package dev.troupe.inspector.watch;

import dev.troupe.core.cell.Cell;
import dev.troupe.core.cell.Family;
import dev.troupe.core.cell.SystemRuntime;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.BiPredicate;

/** Goes through the actors a page at a time, so that it holds up no spawn for long. It may miss some that come and go. */
public final class Walk {
    private static final int PAGE = 4096;
    private static final long LONGEST_REST_NANOS = 20_000_000_000L;

    private Walk() {}

    /** Returns how long to rest after a walk, so that walks take 2% of one core however many actors there are. */
    public static long restAfter(long tookNanos) {
        return Math.min(50 * tookNanos, LONGEST_REST_NANOS);
    }

    /** Visits every live actor, level by level, until the visitor returns false. Returns whether it never did. */
    public static boolean everyActor(SystemRuntime systemRuntime, BiPredicate<Family, Cell<?>> visitor) {
        var open = new ArrayDeque<Family>(systemRuntime.families());
        BiPredicate<Family, Cell<?>> descending = (family, cell) -> {
            Family children = cell.children();
            if (children != null) {
                open.add(children);
            }
            return visitor.test(family, cell);
        };
        while (!open.isEmpty()) {
            if (!members(open.poll(), descending)) {
                return false;
            }
        }
        return true;
    }

    /** Does the same for the members of one family. */
    public static boolean members(Family family, BiPredicate<Family, Cell<?>> visitor) {
        for (List<Cell<?>> page = family.members(PAGE); ; page = family.membersAfter(page, PAGE)) {
            for (Cell<?> cell : page) {
                if (!cell.isRetired() && !visitor.test(family, cell)) {
                    return false;
                }
            }
            if (page.size() < PAGE) {
                return true;
            }
        }
    }
}
