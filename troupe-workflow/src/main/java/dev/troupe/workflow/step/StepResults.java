package dev.troupe.workflow.step;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.sql.ApplicationDatabase;
import dev.troupe.durable.sql.ApplicationTransaction;
import dev.troupe.workflow.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactional steps exactly once (D11). Each inserts a row under its key, in the same transaction and database as
 * the application's SQL. A later attempt finds that row, and returns its result. A step that is given up inserts the row
 * as refused, so an attempt on a paused node can no longer commit.
 */
public final class StepResults {
    /**
     * The row of a step that a run has made.
     *
     * @param fences whether an earlier attempt may still be on its way, and so needs the row to stop it
     */
    public record Row(StepPlan<?> step, String key, boolean fences) {
        DataSource source() {
            return requireNonNull(step.source());
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Stored(boolean refused, byte @Nullable [] result) {}

    private final StepHost host;
    private final ResultDatabases databases;

    StepResults(StepHost host) {
        this.host = host;
        databases = new ResultDatabases(host);
    }

    /** See {@link Step#transaction(String, Class, DataSource, Step.SqlWork)}. */
    public static <R extends @Nullable Object> Step<R> step(
            String name, Class<@NonNull R> result, DataSource source, Step.SqlWork<R> work) {
        requireNonNull(source, "The data source is null");
        requireNonNull(work, "The work is null");
        Values<R> results = Values.<R>of(result);
        return new StepPlan<R>(
                        name,
                        results,
                        key -> current().<R>perform(source, key, results, work),
                        StepPlan.Receiver.DATABASE,
                        key -> current().<R>settle(source, key, results))
                .on(source);
    }

    private static StepResults current() {
        return requireNonNull(Attempt.current()).host().stepResults();
    }

    private static String currentRun() {
        return requireNonNull(Attempt.current()).runToken();
    }

    private <R extends @Nullable Object> R perform(
            DataSource source, String key, Values<R> results, Step.SqlWork<R> work) throws Exception {
        return this.<R>transaction(source, key, transaction -> {
            Stored earlier = claim(transaction, key, false);
            if (earlier != null && earlier.refused()) {
                throw new IllegalStateException("The step was given up, so its transaction may no longer commit");
            } else if (earlier != null) {
                return results.decode(earlier.result(), host.references());
            }
            Connection connection = transaction.connection();
            R result = host.node().<R, Exception>joinIfLocksStore(connection, () -> work.run(connection));
            byte[] encoded = results.encodeResult(result, host.references());
            if (encoded != null) {
                transaction.update(
                        "UPDATE {table} SET result = ? WHERE run = ? AND step = ?", encoded, currentRun(), key);
            }
            return result;
        });
    }

    private <R extends @Nullable Object> Optional<EffectCheck.Done<R>> settle(
            DataSource source, String key, Values<R> results) throws Exception {
        Stored earlier = this.<@Nullable Stored>transaction(source, key, transaction -> claim(transaction, key, true));
        return earlier == null || earlier.refused()
                ? Optional.empty()
                : Optional.of(new EffectCheck.Done<R>(results.decode(earlier.result(), host.references())));
    }

    /** Runs a transaction that leaves no row if its run is deleted meanwhile (D13). */
    private <R extends @Nullable Object> R transaction(
            DataSource source, String key, ApplicationDatabase.TransactionWork<R> work) throws Exception {
        BooleanSupplier deleted = databases.watchErasure(currentRun());
        R committed = databases.open(source).<R>transaction(key, transaction -> {
            R result = work.run(transaction);
            if (deleted.getAsBoolean()) {
                throw new IllegalStateException("The run was deleted, so its step may no longer commit");
            }
            return result;
        });
        if (deleted.getAsBoolean()) { // the deletion began during the commit, and may not have seen the row
            var _ = databases.erase(currentRun(), List.of(source));
        }
        return committed;
    }

    /** Inserts a step's row and returns null, or returns the row that is there. */
    private static @Nullable Stored claim(ApplicationTransaction transaction, String key, boolean refused)
            throws SQLException {
        String insert = "INSERT INTO {table} VALUES (?, ?, " + (refused ? 1 : 0) + ", NULL) ON CONFLICT DO NOTHING";
        if (transaction.update(insert, currentRun(), key) == 1) {
            return null;
        }
        return transaction
                .select(
                        "SELECT refused, result FROM {table} WHERE run = ? AND step = ?",
                        row -> new Stored(row.number() == 1, row.bytesOrNull()),
                        currentRun(),
                        key)
                .getFirst();
    }

    /** Drops the results of steps that their run has forgotten. A row that fences stays, as a refusal. It blocks. */
    public void forget(String run, String runToken, List<Row> rows) {
        try {
            for (Row row : rows) {
                String change = row.fences() ? "UPDATE {table} SET refused = 1, result = NULL" : "DELETE FROM {table}";
                databases
                        .open(row.source())
                        .transaction(transaction ->
                                transaction.update(change + " WHERE run = ? AND step = ?", runToken, row.key()));
            }
        } catch (Exception e) {
            host.log().warn(run, "keeps some rows of " + ResultDatabases.TABLE + " until it is deleted", e);
        }
    }

    /**
     * Deletes a run's rows. It blocks, and throws if the store or one of the given rows' databases refuses.
     *
     * @param complete false if the run may have other rows than these
     * @return false if a row may remain or appear later, so that the run must be listed for later sweeps
     */
    public boolean erase(String run, String runToken, List<Row> rows, boolean complete) {
        List<DataSource> sources = rows.stream().map(Row::source).distinct().toList();
        boolean foundAll = databases.erase(runToken, sources) >= rows.size() && complete;
        if (!foundAll) {
            databases.eraseElsewhere(run, runToken, sources);
        }
        return foundAll && rows.stream().noneMatch(Row::fences);
    }
}
