package dev.troupe.workflow.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.history.RunTag;
import java.util.Arrays;
import java.util.List;

/**
 * Finds runs by tag. A row holds a hash of the workflow, the tag's name and its value, since those together could be too
 * long for an index.
 */
public final class TagTable {
    private static final int HASH_BYTES = 20;

    private static final Sql ADD = new Sql(
            "tag bytea, started bigint, run text, workflow text",
            "INSERT INTO troupe_run_tag SELECT :tag, :started, :run, :workflow {rows}");
    private static final Sql ERASE = new Sql(
            "workflow text, run text",
            "DELETE FROM troupe_run_tag {rows} WHERE workflow || '/' || run = :workflow || '/' || :run");
    private static final Query<RunSummary> PAGE =
            new Query<>("tag bytea, started bigint, run text, count bigint", """
            SELECT t.run, (SELECT r.state FROM troupe_run r WHERE r.run = t.run AND r.workflow || '' = t.workflow),
              t.started, (SELECT r.changed FROM troupe_run r WHERE r.run = t.run AND r.workflow || '' = t.workflow)
            FROM troupe_run_tag t WHERE t.tag = :tag AND (t.started, t.run) < (:started, :run)
            ORDER BY t.started DESC, t.run DESC LIMIT :count""", RunTable.SUMMARY);
    private static final Query<Long> COUNT = new Query<>(
            "tag bytea, most bigint",
            "SELECT count(*) FROM (SELECT 1 FROM troupe_run_tag WHERE tag = :tag LIMIT :most) t",
            Row::number);

    private TagTable() {}

    /** Tags a new run. */
    public static Change add(String workflow, String id, long startedAt, RunTag tag) {
        return Change.of(ADD, hash(workflow, tag), startedAt, id, workflow);
    }

    /** Counts the runs that have a tag, up to a limit. */
    public static long count(Reads reads, String workflow, RunTag tag, long atMost) {
        return reads.read(COUNT, hash(workflow, tag), atMost).getFirst();
    }

    static Change erase(String workflow, String id) {
        return Change.of(ERASE, workflow, id);
    }

    /** Lists the runs with a tag that come before this time and id, latest first. */
    public static List<RunSummary> page(
            Reads reads, String workflow, RunTag tag, long startedAt, String id, int limit) {
        return List.copyOf(reads.read(PAGE, hash(workflow, tag), startedAt, id, RunTable.checkLimit(limit)));
    }

    private static byte[] hash(String workflow, RunTag tag) {
        String text = workflow.length() + " " + tag.name().length() + " " + workflow + tag.name() + tag.value();
        return Arrays.copyOf(Codec.sha256(text.getBytes(UTF_8)), HASH_BYTES);
    }
}
