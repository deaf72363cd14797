package dev.troupe.workflow.table;

import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.sql.Sql;
import java.util.List;

/** The deleted runs that may still have step results in some database. A row has only a run's random token, and not its id. */
public final class DeletedRunTable {
    /** A row. Its time is that of the deletion, in microseconds. */
    public record Deleted(long at, String token) {}

    private static final Sql ADD = new Sql(
            "at bigint, token text",
            "INSERT INTO troupe_run_deleted SELECT :at, :token {rows} WHERE true ON CONFLICT DO NOTHING");
    private static final Query<Deleted> PAGE = new Query<>(
            "at bigint, token text",
            "SELECT at, token FROM troupe_run_deleted WHERE (at, token) > (:at, :token) ORDER BY at, token LIMIT 256",
            row -> new Deleted(row.number(), row.text()));

    private DeletedRunTable() {}

    /** Lists a run. */
    public static Change add(long now, String token) {
        return Change.of(ADD, now, token);
    }

    /** Reads some rows that follow one, oldest first. */
    public static List<Deleted> page(Reads reads, Deleted after) {
        return reads.read(PAGE, after.at(), after.token());
    }

    /** Forgets the runs that were deleted before a time. */
    public static void prune(Database database, long before) {
        database.session(session -> session.update("DELETE FROM troupe_run_deleted WHERE at < ?", before));
    }
}
