package dev.troupe.durable.projection;

import dev.troupe.durable.Projected;
import dev.troupe.durable.SqlProjector;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.sql.ApplicationDatabase;
import dev.troupe.durable.sql.ApplicationTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SqlProjector}, whose statements commit together with its position (D11). The position in the read model's own
 * database is the true one. The store's checkpoint chooses the runner, and holds a copy for the status and for pruning.
 *
 * <p>I1: every transaction ends with a compare-and-set on the position and the epoch, so no item is applied twice.
 *
 * <p>I2: a runner first writes its epoch, which only rises. From then on, no earlier runner can commit.
 *
 * <p>I3: the checkpoint only copies positions that have been committed here. So a position behind it shows that the read
 * model's database has lost commits.
 */
final class SqlReadModel implements ReadModel {
    private record Owned(long modelKey, long epoch, FeedProgress progress) {}

    private static final long RECHECK_NANOS = 60_000_000_000L;
    private static final String KEY = " WHERE name = ? AND model_key = ?";
    private static final String CREATE =
            "INSERT INTO {table} VALUES (?, ?, ?, 0, 0, 0, 0, 0, 0) ON CONFLICT DO NOTHING";
    private static final String TAKE_OVER = "UPDATE {table} SET epoch = ?" + KEY + " AND epoch <= ?";
    private static final String REWIND =
            "UPDATE {table} SET build = ?, position = 0, feed_id = 0, entry = 0, seq = 0, handled = 0" + KEY
                    + " AND build <> ?";
    private static final String READ = "SELECT position, feed_id, entry, seq, handled FROM {table}" + KEY;
    private static final String ADVANCE =
            "UPDATE {table} SET position = ?, feed_id = ?, entry = ?, seq = ?, handled = ?" + KEY
                    + " AND epoch = ? AND position = ? AND feed_id = ? AND entry = ? AND seq = ?";

    private final String name;
    private final ApplicationDatabase database;
    private final SqlProjector<Object> projector;
    private final JournalFeed feed;
    private final Intake intake;
    private @Nullable Owned owned;
    private boolean inDoubt; // the stored position may differ, as after a transaction that failed but committed

    SqlReadModel(
            String name,
            ApplicationDatabase database,
            SqlProjector<Object> projector,
            JournalFeed feed,
            Intake intake) {
        this.intake = intake;
        this.name = name;
        this.database = database;
        this.projector = projector;
        this.feed = feed;
    }

    @Override
    public FeedProgress resume(Checkpoint.Saved saved) throws Exception {
        if (owned == null || inDoubt || owned.epoch() != saved.epoch()) {
            inDoubt = true;
            FeedProgress found =
                    database.transaction(name + saved.modelKey(), transaction -> takeOver(transaction, saved));
            checkCanGoOn(found.cursor(), saved.progress());
            owned = new Owned(saved.modelKey(), saved.epoch(), found);
            inDoubt = false;
        }
        return owned.progress();
    }

    /** Lost events can be handled again. A lost deletion cannot, since the store has erased its entity by now (D13). */
    private void checkCanGoOn(FeedPosition found, FeedProgress checkpoint) {
        if (!feed.reaches(found)) {
            throw new IllegalStateException("Its tables hold events that the store does not have,"
                    + " as after the store was restored from a backup. Call rebuild().");
        } else if (found.needsReset() && checkpoint.handled() > 0 && !canReset()) {
            throw new IllegalStateException("Its database has lost its position, and the projector has no reset()."
                    + " Empty its tables and call forgetProjection, to start again from the first event.");
        } else if (found.compareTo(checkpoint.cursor()) < 0
                && !found.needsReset()
                && ReadModel.overrides(projector, SqlProjector.class, "deleted", Connection.class, String.class)) {
            throw new IllegalStateException("Its tables have lost commits, as after their database was restored from a"
                    + " backup, and may hold entities that have been deleted. Call rebuild().");
        }
    }

    @Override
    public long recheckNanos() {
        return RECHECK_NANOS;
    }

    @Override
    public void recheck() {
        inDoubt = true;
    }

    private FeedProgress takeOver(ApplicationTransaction transaction, Checkpoint.Saved saved) throws SQLException {
        long key = saved.modelKey();
        transaction.update(CREATE, name, key, saved.build());
        if (transaction.update(TAKE_OVER, saved.epoch(), name, key, saved.epoch()) == 0) {
            throw replaced();
        }
        transaction.update(REWIND, saved.build(), name, key, saved.build());
        return transaction.select(READ, FeedProgress::of, name, key).getFirst();
    }

    @Override
    public int groupSize(List<FeedItem> items) {
        return items.size();
    }

    @Override
    public int apply(List<FeedItem> group, Pace pace) throws Exception {
        Owned from = Objects.requireNonNull(owned);
        boolean wasInDoubt = inDoubt;
        inDoubt = true;
        int done = database.transaction(name + from.modelKey(), transaction -> {
            checkInCharge(pace);
            Connection connection = transaction.connection();
            int count =
                    intake.<Integer, Exception>joinIfLocksStore(connection, () -> callInTurn(connection, group, pace));
            checkInCharge(pace);
            advance(transaction, from, from.progress().after(group.subList(0, count)));
            return count;
        });
        owned = new Owned(from.modelKey(), from.epoch(), from.progress().after(group.subList(0, done)));
        inDoubt = wasInDoubt;
        return done;
    }

    /** Calls the projector until the group or the time has run out, and returns how many items are done. */
    private int callInTurn(Connection transaction, List<FeedItem> group, Pace pace) throws Exception {
        int count = 0;
        do {
            count += call(transaction, group.subList(count, group.size()));
        } while (count < group.size() && !pace.isTimeUp() && pace.isInCharge());
        return count;
    }

    /** Makes one call to the projector, and returns how many items that took. */
    private int call(Connection transaction, List<FeedItem> items) throws Exception {
        switch (items.getFirst()) {
            case FeedItem.Skipped _ -> {}
            case FeedItem.Reset _ -> projector.reset(transaction);
            case FeedItem.Deletion item -> projector.deleted(transaction, item.id());
            case FeedItem.Event _
            when projector instanceof SqlProjector.Batched<Object> batched -> {
                List<Projected<Object>> events = FeedItem.leadingEvents(items);
                batched.handleAll(transaction, events);
                return events.size();
            }
            case FeedItem.Event item -> projector.handle(transaction, item.event());
        }
        return 1;
    }

    private void advance(ApplicationTransaction transaction, Owned from, FeedProgress to) throws SQLException {
        FeedPosition old = from.progress().cursor();
        FeedPosition next = to.cursor();
        int changed = transaction.update(
                ADVANCE,
                next.position(),
                next.row(),
                next.entry(),
                next.seq(),
                to.handled(),
                name,
                from.modelKey(),
                from.epoch(),
                old.position(),
                old.row(),
                old.entry(),
                old.seq());
        if (changed == 0) {
            throw replaced();
        }
    }

    private static void checkInCharge(Pace pace) {
        if (!pace.isInCharge()) {
            throw replaced();
        }
    }

    private static IllegalStateException replaced() {
        return new IllegalStateException("The projection's position was moved by another runner or by a rebuild");
    }

    @Override
    public boolean canReset() {
        return ReadModel.overrides(projector, SqlProjector.class, "reset", Connection.class);
    }
}
