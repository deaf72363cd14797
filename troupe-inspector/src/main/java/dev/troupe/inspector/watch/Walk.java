package dev.troupe.inspector.watch;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import java.util.ArrayDeque;
import java.util.function.BiPredicate;

/** Goes through the actors a page at a time, so that it holds up no spawn for long. It may miss some that come and go. */
public final class Walk {
    private static final long LONGEST_REST_NANOS = 20_000_000_000L;

    private Walk() {}

    /** Returns how long to rest after a walk, so that walks take 2% of one core however many actors there are. */
    public static long restAfter(long tookNanos) {
        return Math.min(50 * tookNanos, LONGEST_REST_NANOS);
    }

    /** Visits every live actor, level by level, until the visitor returns false. Returns whether it never did. */
    public static boolean everyActor(SystemRuntime systemRuntime, BiPredicate<ActorGroup, LocalActor<?>> visitor) {
        var open = new ArrayDeque<ActorGroup>(systemRuntime.families());
        BiPredicate<ActorGroup, LocalActor<?>> descending = (family, cell) -> {
            ActorGroup children = cell.children();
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
    public static boolean members(ActorGroup family, BiPredicate<ActorGroup, LocalActor<?>> visitor) {
        return family.visit(cell -> cell.isRetired() || visitor.test(family, cell));
    }
}
