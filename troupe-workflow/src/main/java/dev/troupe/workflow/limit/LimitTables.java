package dev.troupe.workflow.limit;

import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import java.util.List;

/** A limit's rows: its line, its permits, and its recent starts. Only its entity writes them. */
final class LimitTables {
    /**
     * A permit that is held.
     *
     * @param node the incarnation whose thread holds it
     * @param started whether its start has been entered in the {@link RateWindow}
     */
    record Held(String ticket, String key, long node, boolean started) {}

    private static final Sql ENQUEUE =
            new Sql("ticket text, name text, position bigint, key text, workflow text, run text, since bigint", """
            INSERT INTO troupe_limit_line SELECT :ticket, :name, :position, :key, :workflow, :run, :since {rows} WHERE true
            ON CONFLICT (ticket) DO UPDATE SET position = excluded.position""");
    private static final Sql DEQUEUE =
            new Sql("ticket text", "DELETE FROM troupe_limit_line {rows} WHERE ticket = :ticket");
    private static final Row.Mapper<Waiter> WAITER =
            row -> new Waiter(row.text(), row.number(), row.text(), row.text(), row.text(), row.number());
    private static final Query<Waiter> PAGE =
            new Query<>("name text, after bigint, last bigint, count bigint", """
            SELECT ticket, position, limit_key, workflow, run, since FROM troupe_limit_line
            WHERE name = :name AND position > :after AND position <= :last ORDER BY position LIMIT :count""", WAITER);
    private static final Query<Waiter> KEY_PAGE =
            new Query<>("name text, key text, after bigint, last bigint, count bigint", """
            SELECT ticket, position, limit_key, workflow, run, since FROM troupe_limit_line
            WHERE limit_key = :key AND limit_key <> '' AND name || '' = :name AND position > :after AND position <= :last
            ORDER BY position LIMIT :count""", WAITER);
    private static final Query<Long> LAST =
            new Query<>("name text", "SELECT max(position) FROM troupe_limit_line WHERE name = :name", Row::number);
    private static final Query<Long> WAITING =
            new Query<>("name text", "SELECT count(*) FROM troupe_limit_line WHERE name = :name", Row::number);

    private static final Sql HOLD = new Sql("name text, ticket text, key text, node bigint, started bigint", """
            INSERT INTO troupe_limit_permit SELECT :name, :ticket, :key, :node, :started {rows} WHERE true
            ON CONFLICT (name, ticket) DO UPDATE SET node = excluded.node, started = excluded.started""");
    private static final Sql RELEASE = new Sql(
            "name text, ticket text", "DELETE FROM troupe_limit_permit {rows} WHERE name = :name AND ticket = :ticket");
    private static final Query<Held> PERMITS = new Query<>(
            "name text",
            "SELECT ticket, limit_key, node, started FROM troupe_limit_permit WHERE name = :name",
            row -> new Held(row.text(), row.text(), row.number(), row.number() != 0));
    private static final Query<Long> RUNNING =
            new Query<>("name text", "SELECT count(*) FROM troupe_limit_permit WHERE name = :name", Row::number);
    private static final Query<Long> GONE_HOLDERS = new Query<>("name text", """
            SELECT DISTINCT node FROM troupe_limit_permit
            WHERE name = :name AND node NOT IN (SELECT id FROM troupe_node)""", Row::number);

    private static final Sql PUT_STARTS = new Sql("name text, number bigint, latest bigint, count bigint", """
            INSERT INTO troupe_limit_start SELECT :name, :number, :latest, :count {rows} WHERE true
            ON CONFLICT (name, number) DO UPDATE SET latest = excluded.latest, starts = excluded.starts""");
    private static final Sql DROP_STARTS = new Sql(
            "name text, number bigint",
            "DELETE FROM troupe_limit_start {rows} WHERE name = :name AND number = :number");
    private static final Query<RateWindow.Starts> STARTS = new Query<>(
            "name text",
            "SELECT number, latest, starts FROM troupe_limit_start WHERE name = :name ORDER BY number",
            row -> new RateWindow.Starts(row.number(), row.number(), row.number()));

    private static final Query<Long> ANY_LIMIT =
            new Query<>("type text", "SELECT number FROM troupe_entity WHERE type = :type LIMIT 1", Row::number);

    private final String name;
    private final Reads reads;

    LimitTables(String name, Reads reads) {
        this.name = name;
        this.reads = reads;
    }

    /** Returns whether any limit has ever been registered on the store. */
    static boolean hasAnyLimit(Reads reads) {
        return !reads.read(ANY_LIMIT, LimitActor.TYPE).isEmpty();
    }

    // ---- The line

    Change enqueue(Waiter waiter) {
        return Change.keyed(
                List.of(ENQUEUE, waiter.ticket()),
                ENQUEUE,
                waiter.ticket(),
                name,
                waiter.position(),
                waiter.key(),
                waiter.workflow(),
                waiter.run(),
                waiter.since());
    }

    Change dequeue(String ticket) {
        return Change.keyed(List.of(ENQUEUE, ticket), DEQUEUE, ticket);
    }

    List<Waiter> read(WaitingLine.Page page) {
        return page.key().isEmpty()
                ? reads.read(PAGE, name, page.after(), page.upTo(), (long) page.size())
                : reads.read(KEY_PAGE, name, page.key(), page.after(), page.upTo(), (long) page.size());
    }

    long lastPosition() {
        return reads.read(LAST, name).getFirst();
    }

    long countWaiting() {
        return reads.read(WAITING, name).getFirst();
    }

    // ---- Permits

    Change hold(Held permit) {
        return Change.keyed(
                List.of(HOLD, permit.ticket()),
                HOLD,
                name,
                permit.ticket(),
                permit.key(),
                permit.node(),
                permit.started() ? 1L : 0L);
    }

    Change release(String ticket) {
        return Change.keyed(List.of(HOLD, ticket), RELEASE, name, ticket);
    }

    List<Held> permits() {
        return reads.read(PERMITS, name);
    }

    long countRunning() {
        return reads.read(RUNNING, name).getFirst();
    }

    /** Returns the nodes that hold permits and use the store no longer. A node's id is never used again. */
    List<Long> goneHolders() {
        return reads.read(GONE_HOLDERS, name);
    }

    // ---- Starts

    Change put(RateWindow.Starts starts) {
        return Change.keyed(
                List.of(PUT_STARTS, name, starts.number()),
                PUT_STARTS,
                name,
                starts.number(),
                starts.latest(),
                starts.count());
    }

    Change drop(RateWindow.Starts starts) {
        return Change.keyed(List.of(PUT_STARTS, name, starts.number()), DROP_STARTS, name, starts.number());
    }

    List<RateWindow.Starts> starts() {
        return reads.read(STARTS, name);
    }
}
