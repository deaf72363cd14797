package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.mail.LocalActor;
import java.lang.ref.SoftReference;
import java.util.List;
import java.util.Objects;

/**
 * The instance and behaviour of an actor that has crashed for lack of memory, until it resumes or its {@code stopped}
 * runs. Its own state may be what fills the heap, and a restart needs memory before it frees any. So the collector may
 * take the instance if the heap runs out again meanwhile (G11). Turn owner only.
 *
 * @param <T> the messages
 */
final class SoftInstance<T> extends SoftReference<List<Actor<T>>> {
    private SoftInstance(Cell<T> cell) {
        super(List.of(Objects.requireNonNull(cell.instance), Objects.requireNonNull(cell.behavior)));
    }

    /**
     * Leaves the cell without an instance, and gives that to its lifecycle as a soft one. With no memory even for that,
     * the instance is dropped. One that a module keeps account of stays, since its {@code stopped} must run.
     */
    static <T> void takeFrom(Cell<T> cell) {
        if (cell.instance == null || cell.instance instanceof LocalActor.Busy) {
            return;
        }
        do {
            try {
                cell.lifecycle().keepSoftly(new SoftInstance<>(cell));
                break;
            } catch (OutOfMemoryError _) {
                // The reserve may make room.
            }
        } while (MemoryReserve.release());
        cell.family.tree.profile(cell.factory).forget(cell.instance);
        cell.instance = null;
        cell.behavior = null;
    }

    /** Gives the cell its instance back, unless the collector has taken it. */
    void returnTo(Cell<T> cell) {
        List<Actor<T>> kept = get();
        if (kept != null) {
            cell.instance = kept.get(0);
            cell.behavior = kept.get(1);
        }
    }
}
