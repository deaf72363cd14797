package dev.troupe.durable.sql;

import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link Sql}, which is written for one row, into a PostgreSQL statement over arrays of rows.
 *
 * <p>No plan may depend on statistics. If a table was analysed while it was empty, the planner joins it by scanning a whole
 * index, once for each row of a batch, and keeps that plan while the table grows. So every join, {@code EXISTS}, update and
 * delete looks up its key in a subquery with {@code OFFSET 0}, which the planner does not rearrange.
 */
final class PostgresStatements {
    // The locks make whoever deletes the node wait for this commit. They also keep a stalled first attempt from landing
    // after its retry's receipt has been pruned.
    private static final String FENCE = """
            WITH fence AS (
              INSERT INTO troupe_receipt (node, n)
              SELECT me.id, previous.n + 1 FROM troupe_node me JOIN troupe_receipt previous ON previous.node = me.id
              WHERE me.id = ? AND previous.n = ? FOR KEY SHARE
              ON CONFLICT DO NOTHING RETURNING number AS commit_number)""";

    private static final Pattern BY_KEY = Pattern.compile(
            "(?<head>(?:DELETE FROM|UPDATE) (?<table>\\w+)(?: AS (?<alias>\\w+))?\\s.*)\\{rows}\\s+WHERE\\s(?<condition>.*)",
            Pattern.DOTALL);

    private static final Pattern JOIN = Pattern.compile(
            "JOIN (troupe_\\w+) (\\w+) ON ([^()]*?)(?=\\s+(?:LEFT|JOIN|WHERE|UNION|GROUP|ORDER|LIMIT)\\s|\\)|$)");
    private static final Pattern EXISTS = Pattern.compile("EXISTS \\(([^()]*)\\)");

    private PostgresStatements() {}

    /** Returns one statement for the fence and the writes. It takes the node, its last {@code n}, and each write's rows. */
    static String commit(List<Sql> writes) {
        var sql = new StringBuilder(FENCE);
        for (Sql write : writes) {
            sql.append(",\nw" + write.rank() + " AS (" + write(write) + ")");
        }
        return sql + "\nSELECT commit_number FROM fence";
    }

    /** An update or a delete looks up each key, and then goes to the row by its address. */
    private static String write(Sql sql) {
        String text = render(sql);
        String rows = (text.startsWith("DELETE") ? "USING" : "FROM") + " fence, " + unnest(sql);
        Matcher byKey = BY_KEY.matcher(text);
        if (!byKey.matches()) {
            return text.replace("{rows}", rows);
        }
        String name = Objects.requireNonNullElse(byKey.group("alias"), byKey.group("table"));
        return "%s%s, LATERAL (SELECT ctid AS address FROM %s AS %s WHERE %s OFFSET 0) found WHERE %4$s.ctid = found.address"
                .formatted(byKey.group("head"), rows, byKey.group("table"), name, byKey.group("condition"));
    }

    /** Returns a query whose rows start with the position of their key, counted from 1. */
    static String read(Sql select) {
        return "SELECT r.ordinal, found.* FROM " + unnest(select) + ", LATERAL (" + render(select) + " OFFSET 0) found";
    }

    /**
     * Like {@link #read}, but it stops after the row that passes a size, which is its last parameter. The first key's rows
     * are never cut. A last column has the size so far.
     *
     * @param columns of {@link #read}
     */
    static String boundedRead(Sql select, ResultSetMetaData columns) throws SQLException {
        var names = new StringBuilder("c1");
        var size = new StringBuilder(Integer.toString(Row.OVERHEAD_BYTES));
        for (int i = 2; i <= columns.getColumnCount(); i++) {
            names.append(", c" + i);
            if (columns.getColumnTypeName(i).equals("bytea")) {
                size.append(" + coalesce(octet_length(c" + i + "), 0)");
            }
        }
        return """
                SELECT * FROM (SELECT *, sum(%1$s) OVER (ROWS UNBOUNDED PRECEDING) AS total FROM (%2$s) q(%3$s)) sized
                WHERE c1 = 1 OR total - (%1$s) < ?""".formatted(size, read(select), names);
    }

    /** Binds each column of the rows as an array, after the parameter at an index, and returns the last index it used. */
    static int bind(PreparedStatement statement, int index, Sql sql, List<@Nullable Object[]> rows)
            throws SQLException {
        for (int c = 0; c < sql.types().size(); c++) {
            statement.setObject(++index, column(sql.types().get(c), c, rows));
        }
        statement.setInt(++index, rows.size());
        return index;
    }

    private static Object column(Sql.Type type, int column, List<@Nullable Object[]> rows) {
        return switch (type) {
            case BIGINT -> {
                long[] numbers = new long[rows.size()];
                Arrays.setAll(numbers, i -> (Long) Objects.requireNonNull(rows.get(i)[column]));
                yield numbers;
            }
            case TEXT -> {
                @Nullable String[] texts = new String[rows.size()];
                for (int i = 0; i < texts.length; i++) {
                    texts[i] = rows.get(i)[column] instanceof String text ? TextEscapes.escape(text) : null;
                }
                yield texts;
            }
            case BYTEA -> {
                byte[] @Nullable [] blobs = new byte[rows.size()][];
                for (int i = 0; i < blobs.length; i++) {
                    blobs[i] = (byte[]) rows.get(i)[column];
                }
                yield blobs;
            }
        };
    }

    /** In a select list the arrays are read as they are. In a FROM clause, each would first be copied to a tuple store. */
    private static String unnest(Sql sql) {
        var rows = new StringBuilder("(SELECT ");
        for (int i = 0; i < sql.types().size(); i++) {
            rows.append("unnest(?::" + sql.types().get(i) + "[]) p" + (i + 1) + ", ");
        }
        return rows + "generate_series(1, ?) ordinal) r";
    }

    private static String render(Sql sql) {
        int declared = sql.types().size();
        String text = sql.render(i -> i <= declared ? "r.p" + i : i == declared + 1 ? "commit_number" : "r.ordinal");
        return JOIN.matcher(EXISTS.matcher(text).replaceAll("EXISTS ($1 OFFSET 0)"))
                .replaceAll("JOIN LATERAL (SELECT * FROM $1 $2 WHERE $3 OFFSET 0) $2 ON true");
    }
}
