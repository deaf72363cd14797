package dev.troupe.core.spi.mail;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Siblings: the children of one actor, the top-level actors, or the live entities of one type. Thread-safe. */
public interface ActorGroup {
    /** Returns the path that the members' paths continue. */
    String path();

    /** Returns the number of members. */
    int size();

    /** Returns the member with this name or id, unless it is gone. Generated names are not indexed. */
    @Nullable
    LocalActor<?> find(String name);

    /**
     * Visits the members, newest first, until the visitor returns false. It meets each that is a member throughout,
     * once. It holds no lock while the visitor runs, and holds up spawns only for a page of members at a time.
     *
     * @return whether the visitor never returned false
     */
    boolean visit(Predicate<? super LocalActor<?>> visitor);

    /** Returns the members, newest first. */
    default List<LocalActor<?>> members() {
        return members(Integer.MAX_VALUE);
    }

    /** Returns the newest members, up to a limit. */
    default List<LocalActor<?>> members(int limit) {
        var members = new ArrayList<LocalActor<?>>();
        if (limit > 0) {
            visit(member -> members.add(member) && members.size() < limit);
        }
        return members;
    }
}
