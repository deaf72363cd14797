package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.sql.Changes;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Sql;
import java.util.Map;

/** The work that was started after repeated unclean exits, and has not ended. See {@link CrashGuard}. */
public final class Suspects {
    /** One piece of work of one entity. */
    public record Work(Address entity, String name) {}

    /** Takes any number, which it ignores. Gives each piece of work with the number of its starts. */
    public static final Query<Map.Entry<Work, Long>> ALL = new Query<>(
            "ignored bigint",
            "SELECT type, entity, work, starts FROM troupe_suspect WHERE :ignored IS NOT NULL",
            row -> Map.entry(new Work(new Address(row.text(), row.text()), row.text()), row.number()));

    private static final Sql START = new Sql("type text, entity text, work text, starts bigint", """
        INSERT INTO troupe_suspect SELECT :type, :entity, :work, :starts {rows} WHERE true
        ON CONFLICT (type, entity, work) DO UPDATE SET starts = excluded.starts""");
    private static final Sql END = new Sql(
            "type text, entity text, work text",
            "DELETE FROM troupe_suspect {rows} WHERE type = :type AND entity = :entity AND work = :work");

    private static final Sql ERASE = new Sql(
            "type text, entity text", "DELETE FROM troupe_suspect {rows} WHERE type = :type AND entity = :entity");

    private Suspects() {}

    /** Records that work is about to start. */
    public static Changes.Change start(Work work, long starts) {
        return Changes.Change.keyed(
                work, START, work.entity().type(), work.entity().id(), work.name(), starts);
    }

    /** Records that the process has survived it. */
    public static Changes.Change end(Work work) {
        return Changes.Change.keyed(
                work, END, work.entity().type(), work.entity().id(), work.name());
    }

    /** Forgets all of an entity's work. */
    public static Changes.Change erase(Address at) {
        return Changes.Change.of(ERASE, at.type(), at.id());
    }
}
