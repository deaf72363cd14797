package dev.troupe.durable.projection;

/**
 * A place in a type's feed. Everything before it has been handled.
 *
 * @param position with {@code row}, the key of the first feed row that is not finished
 * @param entry the index in that row of the first journal row that is not finished
 * @param seq the last event of that journal row that is, or 0
 */
record FeedPosition(long position, long row, long entry, long seq) {
    /** Where a projection begins, and where a rebuild puts it. */
    static final FeedPosition BEFORE_RESET = new FeedPosition(0, 0, 0, 0);

    /** Before the first event, with the read model already reset. */
    static final FeedPosition START = new FeedPosition(1, 0, 0, 0);

    boolean needsReset() {
        return position == 0;
    }

    FeedPosition after(long event) {
        return new FeedPosition(position, row, entry, event);
    }
}
