package dev.troupe.durable.spi;

import dev.troupe.durable.StoreException;

/**
 * Sets aside work that kills the process each time that it runs (D5). It costs nothing until the store's nodes have
 * exited uncleanly twice in a row. From then on, each start of work that was left over from before is first recorded in
 * the store. Work whose record has survived an exit runs alone, and is set aside if it is running at three more exits.
 */
public interface CrashGuard {
    /** Why work was set aside. */
    String REASON = "The process died each time that this ran, also when it ran alone, so it was set aside";

    /** The right to run one piece of work. */
    interface Permit extends AutoCloseable {
        /** Returns whether the work must not run. After the permit is closed, its count starts again. */
        boolean isSetAside();

        /** The work has ended, and the process has survived it.  It never blocks. */
        @Override
        void close();
    }

    /**
     * Blocks until background work that was begun before the entity was loaded may run again.
     *
     * @param work names it within the entity, and is the same at each start of the process
     * @throws StoreException if the store refuses, or at an interrupt
     */
    Permit enter(Address entity, String work);
}
