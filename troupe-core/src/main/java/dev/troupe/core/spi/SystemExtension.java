package dev.troupe.core.spi;

/**
 * Something that was opened on a system and closes with it (G10). Each step runs for all extensions, newest first,
 * before the next step begins. The steps may block.
 */
public interface SystemExtension {
    /** Step 1: the system still takes all mail. A cluster node hands over its work here. */
    default void leave() {}

    /** Step 2, polled: outside mail is refused. Returns whether no accepted work is outstanding, apart from turns. */
    default boolean isDrained() {
        return true;
    }

    /** Returns whether it has nothing to do until time passes or mail comes. The test kit polls this; it is no step. */
    default boolean isAtRest() {
        return isDrained();
    }

    /** Step 3: the actors are about to be stopped. */
    default void beforeActorsStop() {}

    /** Step 4: the actors have stopped. The scheduler still works, and afterwards waits for the threads it made. */
    default void afterActorsStop() {}
}
