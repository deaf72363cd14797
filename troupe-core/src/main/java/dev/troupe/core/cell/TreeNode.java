package dev.troupe.core.cell;

import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.mailbox.Mailbox;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Target;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * An actor's place in the tree: its family, its name and its path. The {@link Cell} extends this class, so that an idle
 * actor is one object.
 *
 * @param <T> the messages
 */
public abstract sealed class TreeNode<T> extends Mailbox<T> permits ControlledActor {
    final Family family;

    // Guarded by the family.
    @Nullable
    Cell<?> previous;

    @Nullable
    Cell<?> next;

    private final @Nullable String name;
    private final int ordinalLow; // with ordinalHigh, 48 bits that stand in for a missing name; 64 would grow the cell
    private final char ordinalHigh;

    TreeNode(Family family, @Nullable String name, long ordinal, ActorSettings settings) {
        super(settings);
        this.family = family;
        this.name = name;
        ordinalLow = (int) ordinal;
        ordinalHigh = (char) (ordinal >>> Integer.SIZE);
    }

    /** Returns the address that users know: for an entity, one that outlives this cell. */
    @SuppressWarnings("unchecked") // an entity's family holds cells of one type
    public final Target<T> self() {
        LocalEntities<?> table = family.table;
        return table == null ? this : (Target<T>) table.address(name());
    }

    @Override
    public final String name() {
        return name != null ? name : "$" + ((long) ordinalHigh << Integer.SIZE | Integer.toUnsignedLong(ordinalLow));
    }

    final @Nullable String givenName() {
        return name;
    }

    @Override
    public String path() {
        if (family.owner == null) {
            return family.path() + "/" + (family.table == null ? name() : Paths.segment(name()));
        }
        var segments = new ArrayDeque<String>(); // no recursion, since a tree may be of any depth
        TreeNode<?> member = this;
        for (; member.family.owner != null; member = member.family.owner) {
            segments.addFirst(member.name());
        }
        segments.addFirst(member.path());
        return String.join("/", segments);
    }

    /** Notes that the actor is gone, and frees its name. */
    final void leave() {
        retire();
        family.freeName(this);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** Unlike an identity hash, this takes no call into the JVM, and keeps siblings next to each other in a table. */
    @Override
    public final int hashCode() {
        return family.salt + (name != null ? name.hashCode() : ordinalLow);
    }
}
