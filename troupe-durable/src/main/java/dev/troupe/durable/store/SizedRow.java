package dev.troupe.durable.store;

/**
 * A row of a page that is bounded in bytes. The page's query takes the largest size to read and an empty value, and gives
 * that empty value in place of larger data. So the reader learns what a large row needs before it is in memory.
 */
public interface SizedRow {
    /** The parameters that such a query has last. */
    String PARAMETERS = ", largest bigint, nothing bytea";

    /** The columns that such a query has last. */
    String COLUMNS = "length(data) AS size, CASE WHEN length(data) <= :largest THEN data ELSE :nothing END AS data";

    /** Returns the size of the stored data. */
    long size();
}
