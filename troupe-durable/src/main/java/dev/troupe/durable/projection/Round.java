package dev.troupe.durable.projection;

import dev.troupe.core.spi.thread.WatchedCall;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.sql.Database;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One page of the feed on its way to a projector. It goes as far as it can, and then says where it got to. The runner's
 * thread owns it, and other threads call only {@link #hang} and {@link #saved}.
 */
final class Round implements ReadModel.Pace {
    /**
     * Why a round could go no further.
     *
     * @param isAtItem whether {@code where} names one event or deletion, which can be skipped
     * @param needsNewerRelease whether an event was written by a release that this one cannot read
     */
    record Stall(String where, boolean isAtItem, Throwable cause, boolean needsNewerRelease) {}

    private static final Logger log = LoggerFactory.getLogger(Projection.class);
    private static final int BATCH_EVENTS = 1000;
    private static final long SAVE_NANOS = 500_000_000;

    // A page takes a share of the memory budget's free room, within these bounds (D9).
    private static final long LEAST_PAGE_BYTES = 32 << 10;
    private static final long MOST_PAGE_BYTES = 2 << 20;
    private static final int SHARE_OF_FREE_ROOM = 4;
    private static final int PAGE_BYTES_PER_LINK = 256;

    // A page is in memory as links, as small rows, as large rows, and decoded.
    private static final int HEAP_PER_PAGE_BYTE = 3 + MemoryBudget.HEAP_PER_ENCODED_BYTE;

    private final String name;
    private final EventSource source;
    private final ReadModel model;
    private final Checkpoint.Saved saved;
    private final BooleanSupplier inCharge;
    private final long startNanos;
    private final List<FeedItem> waiting = new ArrayList<>();
    private long waitingBytes;
    private FeedProgress progress;
    private boolean reachedEnd;
    private @Nullable String skipAt; // applies only to the first item
    private @Nullable Stall stall;
    private volatile @Nullable WatchedCall call;
    private volatile List<FeedItem> inHand = List.of();

    Round(String name, EventSource source, ReadModel model, Checkpoint.Saved saved, BooleanSupplier inCharge) {
        this.name = name;
        this.source = source;
        this.model = model;
        this.saved = saved;
        this.inCharge = inCharge;
        progress = saved.progress();
        skipAt = saved.skipAt();
        startNanos = source.node().nanoTime();
    }

    Checkpoint.Saved saved() {
        return saved;
    }

    FeedProgress progress() {
        return progress;
    }

    /** Returns whether it handled all that there was when it began. */
    boolean reachedEnd() {
        return reachedEnd;
    }

    @Nullable
    Stall stall() {
        return stall;
    }

    /** Describes the running call to the projector, if the watchdog has found it stuck. */
    Optional<String> hang() {
        return Optional.ofNullable(call)
                .flatMap(WatchedCall::stuckFor)
                .map(time -> "The call for " + describe(inHand) + " has not returned after " + time.toSeconds() + " s");
    }

    @Override
    public boolean isInCharge() {
        return inCharge.getAsBoolean();
    }

    @Override
    public boolean isTimeUp() {
        return source.node().nanoTime() - startNanos > SAVE_NANOS;
    }

    void run() {
        FeedProgress resumed;
        try (WatchedCall watched = watch()) {
            resumed = attempt(watched, List.of(), () -> model.resume(saved));
        }
        if (resumed == null) {
            return;
        }
        progress = resumed;
        if (progress.cursor().needsReset()) {
            waiting.add(new FeedItem.Reset());
            var _ = deliver();
            return;
        }
        MemoryBudget budget = source.node().budget();
        long pageBytes = Math.clamp(
                budget.free() / (SHARE_OF_FREE_ROOM * HEAP_PER_PAGE_BYTE), LEAST_PAGE_BYTES, MOST_PAGE_BYTES);
        budget.charge(pageBytes * HEAP_PER_PAGE_BYTE);
        try {
            JournalFeed.Links page = source.feed().next(progress.cursor(), (int) (pageBytes / PAGE_BYTES_PER_LINK));
            if (page.links().isEmpty()) {
                reachedEnd = true;
            } else {
                handle(page, pageBytes);
            }
        } finally {
            budget.release(pageBytes * HEAP_PER_PAGE_BYTE);
        }
    }

    private void handle(JournalFeed.Links page, long pageBytes) {
        List<JournalFeed.Link> links = page.links();
        JournalRows rows = source.rows(links, pageBytes);
        for (int i = 0; i < links.size(); i++) {
            JournalRows.Found row = rows.take(i);
            if (row != null && !(take(links.get(i), row) && (waitingBytes < pageBytes || deliver()))) {
                return;
            }
        }
        FeedPosition end = links.getLast().after();
        if (!end.equals(
                waiting.isEmpty() ? progress.cursor() : waiting.getLast().after())) {
            waiting.add(new FeedItem.Skipped(end));
        }
        if (deliver()) {
            reachedEnd = !page.isFull();
            source.recent().dropBefore((end.row() >> Database.ORDINAL_BITS) + (reachedEnd ? 1 : 0));
        }
    }

    /** Queues what a link leads to, and returns whether the round goes on. */
    private boolean take(JournalFeed.Link link, JournalRows.Found row) {
        if (link.isTombstone()) {
            String version = new Projected<>(row.id(), link.lastSeq(), link.commit(), Instant.EPOCH, "").version();
            return queue(new FeedItem.Deletion(row.id(), version, link.after()));
        } else if (row.departed() && EventSource.committedAt(link, row) == null) {
            return true; // the row is damaged, and deleting its entity is the remedy for that
        }
        List<Recorded<Object>> events;
        try {
            events = source.open(link.entity(), row);
        } catch (StoreException unreadable) {
            String where = place(row.id(), row.lastSeq());
            if (skips(where)) {
                return queue(new FeedItem.Skipped(link.after()));
            } else if (deliver()) {
                stall = new Stall(where, true, unreadable, NewerReleaseException.isCauseOf(unreadable));
            }
            return false;
        }
        for (Recorded<Object> event : events) {
            if (event.seq() > link.before().seq()) {
                FeedPosition after = event.seq() == row.lastSeq()
                        ? link.after()
                        : link.before().after(event.seq());
                var projected = new Projected<>(row.id(), event.seq(), link.commit(), event.at(), event.event());
                if (!queue(new FeedItem.Event(projected, after))) {
                    return false;
                }
            }
        }
        waitingBytes += row.size();
        return true;
    }

    private boolean queue(FeedItem item) {
        waiting.add(skipAt != null && skips(describe(List.of(item))) ? new FeedItem.Skipped(item.after()) : item);
        return waiting.size() < BATCH_EVENTS || deliver();
    }

    private boolean skips(String item) {
        boolean asked = item.equals(skipAt);
        skipAt = null;
        if (asked) {
            log.warn("The projection {} passes over {}, as it was asked to", name, item);
        }
        return asked;
    }

    /** Hands over what is waiting, and returns whether the round goes on. */
    private boolean deliver() {
        List<FeedItem> items = List.copyOf(waiting);
        waiting.clear();
        waitingBytes = 0;
        boolean oneByOne = false;
        try (WatchedCall watched = watch()) {
            for (int next = 0; next < items.size(); ) {
                int size = oneByOne ? 1 : model.groupSize(items.subList(next, items.size()));
                List<FeedItem> group = items.subList(next, next + size);
                Integer done = attempt(watched, group, () -> model.apply(group, this));
                if (done != null) {
                    progress = progress.after(group.subList(0, done));
                    next += done;
                    if (isTimeUp()) {
                        return false;
                    }
                } else if (size > 1 && stall != null) { // find the item that is to blame
                    oneByOne = true;
                    stall = null;
                } else {
                    return false;
                }
            }
        }
        return true;
    }

    private WatchedCall watch() {
        WatchedCall watched =
                source.node().mailContext().watch(() -> "The projection " + name + ", at " + describe(inHand) + ",");
        call = watched;
        return watched;
    }

    /**
     * Calls the user's code, and returns null unless the call counts. A call that ends during a shutdown does not count:
     * its tells may have been refused, and it may not have checked that.
     */
    private <R> @Nullable R attempt(WatchedCall watched, List<FeedItem> items, Callable<R> work) {
        try {
            if (isInCharge()) {
                inHand = items;
                watched.next();
                R result = work.call();
                return isInCharge() ? result : null;
            }
        } catch (Throwable e) {
            if (isInCharge()) {
                boolean isAtItem = items.size() == 1
                        && (items.getFirst() instanceof FeedItem.Event
                                || items.getFirst() instanceof FeedItem.Deletion);
                stall = new Stall(describe(items), isAtItem, e, false);
            }
        } finally {
            Thread.interrupted(); // it was meant for the projector, and would spoil the store's calls
        }
        return null;
    }

    private String describe(List<FeedItem> items) {
        if (items.isEmpty()) {
            return "reading its position";
        }
        String first = switch (items.getFirst()) {
            case FeedItem.Reset _ -> "its reset";
            case FeedItem.Skipped _ -> "a skipped event";
            case FeedItem.Event item -> place(item.event().id(), item.event().seq());
            case FeedItem.Deletion item ->
                "the deletion of " + source.addressOf(item.id()).path();
        };
        return items.size() == 1 ? first : "a batch that starts with " + first;
    }

    private String place(String id, long seq) {
        return "event " + seq + " of " + source.addressOf(id).path();
    }
}
