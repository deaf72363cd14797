package dev.troupe.workflow.step;

import dev.troupe.durable.spi.DurableExtension;
import java.util.Optional;

/** A limit that all nodes share, as an attempt sees it (W7). */
public interface PermitSource {
    /** The right to run, which counts against the limit until it is closed. */
    interface Permit extends AutoCloseable {
        /** Gives the permit back. It does not block, and a second call has no effect. */
        @Override
        void close();
    }

    /** Returns the limit's name. */
    String name();

    /** Returns whether the limit is kept in this store. */
    boolean isIn(DurableExtension store);

    /** Blocks to take the permit that is reserved for a ticket. It is empty if there is none, or at an interrupt. */
    Optional<Permit> claim(String ticket);
}
