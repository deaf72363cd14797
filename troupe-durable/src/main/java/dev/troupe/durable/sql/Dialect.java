package dev.troupe.durable.sql;

import java.util.Map;

/**
 * The words in braces that stand for what the two databases spell differently.
 *
 * <ul>
 *   <li>{@code {text}}, {@code {bytes}} and {@code {serial}} are column types. A serial is a primary key that is never
 *       used twice.
 *   <li>{@code {clustered}} follows a table of small rows that is read by ranges of its key.
 *   <li>{@code {inline}} follows a table whose values of a few kilobytes are not worth compressing.
 *   <li>{@code {or replace}} follows the {@code CREATE} of a view that exists, and {@code {unless replaced}} starts a line
 *       that drops it before. PostgreSQL skips that line, and so keeps the view's grants.
 *   <li>{@code {now}} is the database's clock, and {@code {started}} is when its server started, in milliseconds.
 *   <li>{@code {shared}} is the value of {@link Database#isShared}.
 * </ul>
 */
public enum Dialect {
    /** PostgreSQL. */
    POSTGRES(Map.of(
            "{text}",
            "text COLLATE \"C\"",
            "{bytes}",
            "bytea",
            "{serial}",
            "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            "{clustered}",
            "",
            "{inline}",
            "WITH (toast_tuple_target = 8160)",
            "{or replace}",
            "OR REPLACE",
            "{unless replaced}",
            "--",
            "{now}",
            "(extract(epoch FROM clock_timestamp()) * 1000)::bigint",
            "{started}",
            "(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint",
            "{shared}",
            "true")),
    /** SQLite. */
    SQLITE(Map.of(
            "{text}",
            "text",
            "{bytes}",
            "blob",
            "{serial}",
            "integer PRIMARY KEY AUTOINCREMENT",
            "{clustered}",
            "WITHOUT ROWID",
            "{inline}",
            "",
            "{or replace}",
            "",
            "{unless replaced}",
            "",
            "{now}",
            "CAST(unixepoch('subsec') * 1000 AS integer)",
            "{started}",
            "0",
            "{shared}",
            "false"));

    @SuppressWarnings("ImmutableEnumChecker") // it comes from Map.of
    private final Map<String, String> words;

    Dialect(Map<String, String> words) {
        this.words = words;
    }

    /** Returns a statement as this database spells it. */
    public String spell(String sql) {
        for (var word : words.entrySet()) {
            sql = sql.replace(word.getKey(), word.getValue());
        }
        return sql;
    }
}
