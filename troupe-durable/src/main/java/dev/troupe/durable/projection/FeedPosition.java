package dev.troupe.durable.projection;

import java.util.Comparator;

/**
 * A place in a type's feed. Everything before it has been handled.
 *
 * @param position with {@code row}, the key of the first feed row that is not finished
 * @param entry the index in that feed row of the first journal row that is not finished
 * @param seq the last finished event of that journal row, or 0
 */
record FeedPosition(long position, long row, long entry, long seq) implements Comparable<FeedPosition> {
    /** Where a projection begins, and where a rebuild puts it. */
    static final FeedPosition BEFORE_RESET = new FeedPosition(0, 0, 0, 0);

    /** Before the first event, with the read model already reset. */
    static final FeedPosition START = new FeedPosition(1, 0, 0, 0);

    private static final Comparator<FeedPosition> ORDER = Comparator.comparingLong(FeedPosition::position)
            .thenComparingLong(FeedPosition::row)
            .thenComparingLong(FeedPosition::entry)
            .thenComparingLong(FeedPosition::seq);

    boolean needsReset() {
        return position == 0;
    }

    FeedPosition after(long event) {
        return new FeedPosition(position, row, entry, event);
    }

    @Override
    public int compareTo(FeedPosition other) {
        return ORDER.compare(this, other);
    }
}
