package dev.troupe.durable.sql;

import org.jspecify.annotations.Nullable;

/**
 * A {@code SELECT} for one key, and how to read its rows.
 *
 * @param uncut of a page: its rows with no bound in bytes, for a database that can stop at any row
 * @param <R> a row
 */
public record Query<R>(Sql sql, @Nullable Sql uncut, Row.Mapper<R> mapper) {
    /** Creates a query. See {@link Sql#Sql}. */
    public Query(String parameters, String text, Row.Mapper<R> mapper) {
        this(new Sql(parameters, text), null, mapper);
    }

    /**
     * Creates a query for a page that is bounded in bytes too: it ends with the row that passes {@code :bytes}.
     *
     * @param rows selects the columns {@code position} and {@code data}, among others, in the order of position
     */
    public static <R> Query<R> page(String parameters, String rows, Row.Mapper<R> mapper) {
        var sql = new Sql(parameters + ", bytes bigint", """
                SELECT * FROM (
                  SELECT p.*, sum(length(data)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) - length(data) AS bytes_ahead
                  FROM (%s) p) sized
                WHERE bytes_ahead < :bytes ORDER BY position""".formatted(rows));
        return new Query<>(sql, new Sql(parameters, rows), mapper);
    }
}
