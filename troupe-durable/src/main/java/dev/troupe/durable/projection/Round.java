package dev.troupe.durable.projection;

import dev.troupe.durable.Projected;
import dev.troupe.durable.Projector;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.recovery.JournalReader;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.Journal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One page of the feed on its way to a projector. It goes as far as it can, and then says where it got to. */
final class Round {
    /** Why a round could go no further. */
    record Stall(String where, Throwable cause) {}

    /** What every round of a projection needs. */
    record Setting(
            String type,
            Feed feed,
            JournalRows rows,
            Function<String, JournalReader> replays,
            Projector<Object> projector) {}

    private record Waiting(Projected<Object> event, FeedPosition after) {}

    private interface Call {
        void run() throws Exception;
    }

    private static final int BATCH_EVENTS = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    private final Setting setting;
    private final BooleanSupplier inCharge;
    private final BooleanSupplier timeIsUp;
    private final List<Waiting> waiting = new ArrayList<>();
    private long waitingBytes;
    private FeedPosition cursor;
    private long handled;
    private boolean reachedEnd;
    private @Nullable Stall stall;

    /**
     * Creates a round.
     *
     * @param inCharge false once this node is closing, or may have lost the projection to another
     * @param timeIsUp true once the progress should be stored
     */
    Round(Setting setting, FeedPosition from, BooleanSupplier inCharge, BooleanSupplier timeIsUp) {
        this.setting = setting;
        this.cursor = from;
        this.inCharge = inCharge;
        this.timeIsUp = timeIsUp;
    }

    FeedPosition cursor() {
        return cursor;
    }

    long handled() {
        return handled;
    }

    /** Returns whether it handled all that there was when it began. */
    boolean reachedEnd() {
        return reachedEnd;
    }

    @Nullable
    Stall stall() {
        return stall;
    }

    void run() {
        if (cursor.needsReset()) {
            if (attempt("its reset", setting.projector()::reset)) {
                cursor = FeedPosition.START;
            }
            return;
        }
        List<Feed.Link> links = setting.feed().next(cursor);
        JournalRows.Page rows = setting.rows().page(links);
        for (int i = 0; i < links.size(); i++) {
            JournalRows.Found found = rows.take(i);
            if (found != null && !take(links.get(i), found)) {
                return;
            }
        }
        if (deliver() && !links.isEmpty()) {
            cursor = links.getLast().after(); // past the rows of deleted entities too
            reachedEnd = !Feed.isFull(links);
        }
    }

    private boolean take(Feed.Link link, JournalRows.Found found) {
        byte[] data = found.data();
        if (found.departed() && data != null && isCorrupt(link, data)) {
            return true; // deleting the entity is the remedy for that
        }
        List<Recorded<Object>> events;
        try {
            if (data == null) {
                throw new StoreException("Its record is missing from troupe_journal");
            }
            events = setting.replays()
                    .apply(found.id())
                    .open(link.entity(), new Journal.Entry(link.lastSeq(), data), link.lastSeq() - 1);
        } catch (StoreException damage) {
            if (deliver()) {
                stall = new Stall(place(found.id(), link.lastSeq()), damage);
            }
            return false;
        }
        for (Recorded<Object> event : events) {
            if (event.seq() > link.before().seq()) {
                FeedPosition after = event.seq() == link.lastSeq()
                        ? link.after()
                        : link.before().after(event.seq());
                var projected = new Projected<>(found.id(), event.seq(), link.commit(), event.at(), event.event());
                waiting.add(new Waiting(projected, after));
                if (waiting.size() == BATCH_EVENTS && !deliver()) {
                    return false;
                }
            }
        }
        waitingBytes += data.length;
        return waitingBytes < BATCH_BYTES || deliver();
    }

    private static boolean isCorrupt(Feed.Link link, byte[] data) {
        try {
            var _ = new Journal.Entry(link.lastSeq(), data).open(link.entity());
            return false;
        } catch (IllegalArgumentException _) {
            return true;
        }
    }

    /** Hands over what is waiting, and returns whether the round goes on. */
    private boolean deliver() {
        List<Waiting> batch = List.copyOf(waiting);
        waiting.clear();
        waitingBytes = 0;
        if (batch.size() > 1 && setting.projector() instanceof Projector.Batched<Object> batched) {
            List<Projected<Object>> events = batch.stream().map(Waiting::event).toList();
            if (attempt("a batch", () -> batched.handleAll(events))) {
                batch.forEach(this::pass);
                return !timeIsUp.getAsBoolean();
            }
            stall = null;
        }
        for (Waiting next : batch) {
            Projected<Object> event = next.event();
            if (!attempt(event, () -> setting.projector().handle(event))) {
                return false;
            }
            pass(next);
            if (timeIsUp.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    // A call that ends during a shutdown does not count: its tells may have been refused, and it may not have looked.
    private boolean attempt(Object subject, Call call) {
        try {
            if (inCharge.getAsBoolean()) {
                call.run();
                return inCharge.getAsBoolean();
            }
        } catch (Throwable e) {
            if (inCharge.getAsBoolean()) {
                String where =
                        subject instanceof Projected<?> event ? place(event.id(), event.seq()) : subject.toString();
                stall = new Stall(where, e);
            }
        } finally {
            Thread.interrupted(); // it was meant for the projector, and would spoil the store's calls
        }
        return false;
    }

    private void pass(Waiting done) {
        cursor = done.after();
        handled++;
    }

    private String place(String id, long seq) {
        return "event " + seq + " of " + new Address(setting.type(), id).path();
    }
}
