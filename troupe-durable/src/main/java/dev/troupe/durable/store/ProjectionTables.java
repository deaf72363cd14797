package dev.troupe.durable.store;

import java.util.List;

/** The tables of projections, and that of the records' outlines. Every store has them. */
public final class ProjectionTables {
    /** The table in a read model's own database that holds the positions of transactional projections. */
    public static final String SQL_POSITIONS = "troupe_projected";

    /** Its columns. */
    public static final String SQL_POSITION_COLUMNS = """
            name {text}, model_key bigint, build bigint NOT NULL, epoch bigint NOT NULL, position bigint NOT NULL,
              feed_id bigint NOT NULL, entry bigint NOT NULL, seq bigint NOT NULL, handled bigint NOT NULL,
              PRIMARY KEY (name, model_key)""";

    private static final String FORMAT_1 = """
            CREATE TABLE troupe_projection (
              name {text} PRIMARY KEY, type {text} NOT NULL, in_memory bigint NOT NULL, epoch bigint NOT NULL DEFAULT 0,
              runner bigint NOT NULL DEFAULT 0, position bigint NOT NULL DEFAULT 0, feed_id bigint NOT NULL DEFAULT 0,
              entry bigint NOT NULL DEFAULT 0, seq bigint NOT NULL DEFAULT 0, handled bigint NOT NULL DEFAULT 0,
              problem {text}, missed_at bigint NOT NULL DEFAULT 0);
            CREATE TABLE troupe_departed (
              number bigint, last_seq bigint, type {text} NOT NULL, entity {text} NOT NULL, erased_by bigint NOT NULL,
              position bigint NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (number, last_seq));
            CREATE INDEX troupe_departed_position ON troupe_departed (type, position)""";

    // No process of format 1 is alive at the migration, so its projections in memory are gone for good. The positions
    // of transactional projections get their table here too, for a role that shares this database and may run no DDL.
    private static final String FORMAT_2 = """
            DELETE FROM troupe_projection WHERE in_memory = 1;
            ALTER TABLE troupe_projection ADD COLUMN model_key bigint NOT NULL DEFAULT 0;
            ALTER TABLE troupe_projection ADD COLUMN build bigint NOT NULL DEFAULT 0;
            ALTER TABLE troupe_projection ADD COLUMN stalled_at {text};
            ALTER TABLE troupe_projection ADD COLUMN skip_at {text};
            CREATE TABLE troupe_feed_head (
              type {text} PRIMARY KEY, position bigint NOT NULL DEFAULT 0, laps bigint NOT NULL DEFAULT 0,
              lap bigint NOT NULL DEFAULT 0, lap_position bigint NOT NULL DEFAULT 0, lap_row bigint NOT NULL DEFAULT 0);
            CREATE TABLE troupe_erased (
              type {text}, number bigint, in_lap bigint NOT NULL, PRIMARY KEY (type, number)) {clustered};
            INSERT INTO troupe_feed_head (type, position) SELECT type, max(position) FROM troupe_projection GROUP BY type;
            CREATE TABLE troupe_outline (type {text}, part {text}, outline {bytes} NOT NULL, PRIMARY KEY (type, part));
            CREATE TABLE IF NOT EXISTS\s""" + SQL_POSITIONS + " (\n  " + SQL_POSITION_COLUMNS + ")";

    static final List<String> STEPS = List.of(FORMAT_1, FORMAT_2);

    private ProjectionTables() {}
}
