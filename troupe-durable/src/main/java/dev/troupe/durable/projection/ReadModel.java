package dev.troupe.durable.projection;

import java.util.List;

/** The user's projector, as the runner calls it. Only the runner's thread calls it, apart from {@link #canReset}. */
sealed interface ReadModel permits PlainReadModel, SqlReadModel {
    /** What a long call needs to know of its round. */
    interface Pace {
        /** Returns false once this node is closing, or may have lost the projection to another. */
        boolean isInCharge();

        /** Returns true once the progress should be stored. */
        boolean isTimeUp();
    }

    /** Returns where a round starts. That is the checkpoint, unless the read model keeps a position of its own. */
    FeedProgress resume(Checkpoint.Saved saved) throws Exception;

    /** Returns after how long a sleep a position of its own should be read again, in case its database was restored. */
    default long recheckNanos() {
        return Long.MAX_VALUE;
    }

    /** Has the next {@link #resume} read that position again. */
    default void recheck() {}

    /** Returns how many of the first items it takes in one {@link #apply}, which is at least one. */
    int groupSize(List<FeedItem> items);

    /** Hands a group to the projector, and returns how many of its items are done, which is at least one. */
    int apply(List<FeedItem> group, Pace pace) throws Exception;

    /** Returns whether the projector implements {@code reset}. */
    boolean canReset();

    /** Returns whether a projector has a method other than the empty default of its interface. */
    static boolean overrides(Object projector, Class<?> declaredIn, String method, Class<?>... parameters) {
        try {
            return projector.getClass().getMethod(method, parameters).getDeclaringClass() != declaredIn;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Every projector has the method " + method, e);
        }
    }
}
