package dev.troupe.workflow.table;

import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import dev.troupe.workflow.history.Publication;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What runs have published. A run's rows have the offsets 1, 2, 3 and so on, and never change. */
public final class StreamTable {
    /**
     * A value, or the withdrawal of some.
     *
     * @param withdraws 0 for a value, and otherwise the offset from which the step's values are withdrawn
     */
    public record Item(long offset, @Nullable String step, long withdraws, Publication value) {}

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
    private static final Query<Item> AFTER = Query.page("workflow text, run text, after bigint", """
            SELECT position, step, withdraws, kind, data FROM troupe_run_stream
            WHERE run = :run AND workflow = :workflow AND position > :after ORDER BY position LIMIT 256""", ITEM);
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

    /** Returns some of the items that follow an offset, oldest first. */
    public static List<Item> after(Reads reads, String workflow, String id, long offset) {
        return reads.read(AFTER, workflow, id, offset, PAGE_BYTES);
    }

    /** Returns some of the items that come before an offset, latest first. */
    public static List<Item> before(Reads reads, String workflow, String id, long offset) {
        return reads.read(BEFORE, workflow, id, offset, PAGE_BYTES).stream()
                .map(item -> new Item(-item.offset(), item.step(), item.withdraws(), item.value()))
                .toList();
    }
}
