package dev.troupe.workflow.table;

import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.history.Publication;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What runs have published. A run's rows have the offsets 1, 2, 3 and so on, and never change. */
public final class StreamTable {
    /**
     * A value, or the withdrawal of some.
     *
     * @param withdraws 0 for a value, and otherwise the offset from which the step's values are withdrawn
     */
    public record Item(long offset, @Nullable String step, long withdraws, Publication value) {}

    /**
     * Some of a run's items, oldest first, with the run as it was then.
     *
     * @param run null if there is no such run
     * @param isLast whether no further item was stored then
     */
    public record Page(@Nullable RunSummary run, List<Item> items, boolean isLast) {}

    private static final int PAGE_ROWS = 256;
    private static final long PAGE_BYTES = 256 << 10;
    private static final byte[] NOTHING = {};

    private static final Sql ADD = new Sql(
            "run text, workflow text, position bigint, step text, kind text, withdraws bigint, data bytea",
            "INSERT INTO troupe_run_stream SELECT :run, :workflow, :position, :step, :kind, :withdraws, :data {rows}");
    private static final Sql ERASE = new Sql(
            "workflow text, run text",
            "DELETE FROM troupe_run_stream {rows} WHERE run = :run AND workflow = :workflow");
    private static final Row.Mapper<Item> ITEM = row -> {
        long offset = row.number();
        String step = row.text();
        return new Item(offset, step.isEmpty() ? null : step, row.number(), new Publication(row.text(), row.bytes()));
    };
    // One statement reads the run's row and its items, so that the two agree. With no item, it gives one row of nulls.
    private static final Query<Map.Entry<RunSummary, Item>> AFTER = Query.page(
            "workflow text, run text, after bigint, nothing bytea",
            """
            SELECT h.run, h.state, h.started, h.changed, coalesce(s.position, 0) AS position, coalesce(s.step, '') AS step,
              s.withdraws, coalesce(s.kind, '') AS kind, coalesce(s.data, :nothing) AS data
            FROM (SELECT * FROM troupe_run WHERE run = :run AND workflow || '' = :workflow) h
            LEFT JOIN (SELECT * FROM troupe_run_stream WHERE run = :run AND workflow = :workflow AND position > :after
              ORDER BY position LIMIT %d) s ON true
            ORDER BY position""".formatted(PAGE_ROWS),
            row -> Map.entry(RunTable.SUMMARY.map(row), ITEM.map(row)));
    // The position is negated, since a page is cut in ascending order.
    private static final Query<Item> BEFORE = Query.page("workflow text, run text, before bigint", """
            SELECT -s.position AS position, step, withdraws, kind, data FROM troupe_run_stream s
            WHERE run = :run AND workflow = :workflow AND s.position < :before ORDER BY s.position DESC LIMIT 64""", ITEM);

    private StreamTable() {}

    /** Adds a value that the method or a step has published. */
    public static Change value(String workflow, String id, long offset, @Nullable String step, Publication value) {
        return Change.of(ADD, id, workflow, offset, step == null ? "" : step, value.kind(), 0L, value.value());
    }

    /** Adds the withdrawal of what a step has published from an offset on. */
    public static Change withdrawal(String workflow, String id, long offset, String step, long from) {
        return Change.of(ADD, id, workflow, offset, step, "", from, NOTHING);
    }

    static Change erase(String workflow, String id) {
        return Change.of(ERASE, workflow, id);
    }

    /** Returns the page that follows an offset. */
    public static Page after(Reads reads, String workflow, String id, long offset) {
        List<Map.Entry<RunSummary, Item>> rows = reads.read(AFTER, workflow, id, offset, NOTHING, PAGE_BYTES);
        List<Item> items = rows.stream()
                .map(Map.Entry::getValue)
                .filter(item -> item.offset() > 0)
                .toList();
        long bytes =
                items.stream().mapToLong(item -> item.value().value().length).sum();
        return new Page(
                rows.isEmpty() ? null : rows.getFirst().getKey(),
                items,
                items.size() < PAGE_ROWS && bytes < PAGE_BYTES);
    }

    /** Returns some of the items that come before an offset, latest first. */
    public static List<Item> before(Reads reads, String workflow, String id, long offset) {
        return reads.read(BEFORE, workflow, id, offset, PAGE_BYTES).stream()
                .map(item -> new Item(-item.offset(), item.step(), item.withdraws(), item.value()))
                .toList();
    }
}
