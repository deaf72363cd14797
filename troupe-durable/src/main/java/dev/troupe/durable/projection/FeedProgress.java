package dev.troupe.durable.projection;

import dev.troupe.durable.sql.Row;
import java.sql.SQLException;
import java.util.List;

/** How far a projection has come, and how many events it has handled on the way. */
record FeedProgress(FeedPosition cursor, long handled) {
    static final FeedProgress NONE = new FeedProgress(FeedPosition.BEFORE_RESET, 0);

    /** Reads the columns position, feed_id, entry, seq and handled. */
    static FeedProgress of(Row row) throws SQLException {
        return new FeedProgress(new FeedPosition(row.number(), row.number(), row.number(), row.number()), row.number());
    }

    /** Returns the progress once these next items, of which there is at least one, are done. */
    FeedProgress after(List<FeedItem> items) {
        long events = handled;
        for (FeedItem item : items) {
            events += item instanceof FeedItem.Event ? 1 : 0;
        }
        return new FeedProgress(items.getLast().after(), events);
    }
}
