package dev.troupe.workflow.table;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.history.RunKeys;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Each run's state, written in the commit that changes it, so that runs are listed without being woken.
 *
 * <p>While a run has an attempt under way, its row also holds its shard. That is how a new owner finds the runs whose
 * attempts ended with their node, and it costs far less than a stored timer for each. An open run's row holds the scope
 * of its {@link StepKeys} too.
 */
public final class RunTable {
    private static final Sql PUT = new Sql(
            "workflow text, run text, state text, started bigint, changed bigint, child bigint, shard bigint, scope text",
            """
            INSERT INTO troupe_run SELECT :workflow, :run, :state, :started, :changed, :child, nullif(:shard, -1), :scope
            {rows} WHERE true
            ON CONFLICT (run, workflow)
            DO UPDATE SET state = excluded.state, started = excluded.started, changed = excluded.changed,
              child = excluded.child, attempt_shard = excluded.attempt_shard, scope = excluded.scope""");
    private static final Sql MOVE =
            new Sql("workflow text, run text, state text, changed bigint, shard bigint, scope text", """
            UPDATE troupe_run SET state = :state, changed = CASE WHEN state = :state THEN changed ELSE :changed END,
              attempt_shard = nullif(:shard, -1), scope = :scope {rows}
            WHERE run = :run AND workflow || '' = :workflow""");
    private static final Sql REMOVE = new Sql(
            "workflow text, run text", "DELETE FROM troupe_run {rows} WHERE run = :run AND workflow || '' = :workflow");
    static final Row.Mapper<RunSummary> SUMMARY = row -> new RunSummary(
            row.text(), RunState.valueOf(row.text()), Micros.instant(row.number()), Micros.instant(row.number()));
    private static final Query<RunSummary> PAGE =
            new Query<>("workflow text, state text, started bigint, run text, count bigint", """
            SELECT run, state, started, changed FROM troupe_run
            WHERE workflow = :workflow AND state = :state AND (started, run) < (:started, :run)
            ORDER BY started DESC, run DESC LIMIT :count""", SUMMARY);
    private static final Query<RunSummary> ONE = new Query<>(
            "workflow text, run text",
            "SELECT run, state, started, changed FROM troupe_run WHERE run = :run AND workflow || '' = :workflow",
            SUMMARY);
    private static final Query<RunSummary> EXPIRED =
            new Query<>("workflow text, state text, started bigint, run text, ended bigint", """
            SELECT run, state, started, changed FROM troupe_run
            WHERE workflow = :workflow AND state = :state AND (started, run) < (:started, :run)
              AND changed <= :ended AND child = 0
            ORDER BY started DESC, run DESC LIMIT 256""", SUMMARY);
    private static final Query<Map.Entry<RunState, Long>> COUNT = new Query<>(
            "workflow text",
            "SELECT state, count(*) FROM troupe_run WHERE workflow = :workflow GROUP BY state",
            row -> Map.entry(RunState.valueOf(row.text()), row.number()));
    private static final Query<Long> COUNT_STATE =
            new Query<>("workflow text, state text, most bigint", """
            SELECT count(*) FROM (SELECT 1 FROM troupe_run WHERE workflow = :workflow AND state = :state LIMIT :most) r""", Row::number);

    private static final Query<String> ATTEMPTING =
            new Query<>("workflow text, after text, shards text", """
            SELECT run FROM troupe_run
            WHERE attempt_shard IS NOT NULL AND workflow || '' = :workflow AND run || '' > :after
              AND substr(:shards, attempt_shard + 1, 1) = '1'
            ORDER BY run || '' LIMIT 1024""", Row::text);

    private RunTable() {}

    /** Sets a run's state. */
    public static Change put(String workflow, String id, History run, long now) {
        long child = run.parent() == null ? 0 : 1;
        return Change.keyed(
                List.of(PUT, workflow, id),
                PUT,
                workflow,
                id,
                run.state().name(),
                run.start().at(),
                now,
                child,
                attemptShard(id, run),
                pinnedScope(run));
    }

    /** Like {@link #put}, but cheaper, for a run whose row is known to be committed. */
    public static Change move(String workflow, String id, History run, long now) {
        return Change.keyed(
                List.of(PUT, workflow, id),
                MOVE,
                workflow,
                id,
                run.state().name(),
                now,
                attemptShard(id, run),
                pinnedScope(run));
    }

    /**
     * Returns the scope whose message ids a run keeps from expiring (D4). A child needs none, since it has the scope of
     * its root, which ends after it.
     */
    public static @Nullable String pinnedScope(History run) {
        RunKeys keys = run.keys();
        if (run.outcome() != null || (keys.scoped() && run.parent() != null)) {
            return null;
        }
        return keys.scoped() ? keys.scope() : StepKeys.FORMAT_1;
    }

    private static long attemptShard(String id, History run) {
        return hasAttemptUnderWay(run) ? Address.shardOf(id) : -1;
    }

    /** Returns whether a run has an open attempt that is not waiting in a line. */
    public static boolean hasAttemptUnderWay(History run) {
        return run.isAttempting() && !run.isInLine();
    }

    /** Lists some runs that have an attempt under way, in the order of their ids. */
    public static List<String> attempting(Reads reads, String workflow, String afterId, String shards) {
        return reads.read(ATTEMPTING, workflow, afterId, shards);
    }

    static Change remove(String workflow, String id) {
        return Change.keyed(List.of(PUT, workflow, id), REMOVE, workflow, id);
    }

    /** Reads a run's row. */
    public static Optional<RunSummary> get(Reads reads, String workflow, String id) {
        return reads.read(ONE, workflow, id).stream().findFirst();
    }

    /** Lists the runs in a state that come before this time and id, latest first. */
    public static List<RunSummary> page(
            Reads reads, String workflow, RunState state, long startedAt, String id, int limit) {
        return List.copyOf(reads.read(PAGE, workflow, state.name(), startedAt, id, checkLimit(limit)));
    }

    static long checkLimit(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be positive, but got " + limit);
        }
        return limit;
    }

    /** Lists some runs with no parent that entered a state by this time, beginning after one or at the latest. */
    public static List<RunSummary> expired(
            Reads reads, String workflow, RunState state, long endedBy, @Nullable RunSummary after) {
        long before = after == null ? endedBy + 1 : Micros.of(after.startedAt());
        return reads.read(EXPIRED, workflow, state.name(), before, after == null ? "" : after.id(), endedBy);
    }

    /** Counts the runs in one state, up to a limit. */
    public static long count(Reads reads, String workflow, RunState state, long atMost) {
        return reads.read(COUNT_STATE, workflow, state.name(), atMost).getFirst();
    }

    /** Counts the runs in every state. */
    public static Map<RunState, Long> count(Reads reads, String workflow) {
        Map<RunState, Long> counts = new EnumMap<>(RunState.class);
        for (RunState state : RunState.values()) {
            counts.put(state, 0L);
        }
        reads.read(COUNT, workflow).forEach(row -> counts.put(row.getKey(), row.getValue()));
        return Collections.unmodifiableMap(counts);
    }
}
