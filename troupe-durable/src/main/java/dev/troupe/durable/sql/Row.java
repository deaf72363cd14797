package dev.troupe.durable.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row of a result. Each call reads the next column. */
public final class Row {
    /** Makes a value of a row. */
    @FunctionalInterface
    public interface Mapper<R> {
        /** Reads the columns from left to right. */
        R map(Row row) throws SQLException;
    }

    /** What a row counts as in a bound on a read, beside its values of bytes. */
    static final int OVERHEAD_BYTES = 64;

    private final ResultSet result;
    private int column;
    private long bytesRead;

    Row(ResultSet result) {
        this.result = result;
    }

    boolean next() throws SQLException {
        column = 0;
        return result.next();
    }

    /** Reads a number; null is 0. */
    public long number() throws SQLException {
        return result.getLong(++column);
    }

    /** Reads a text that is not null. */
    public String text() throws SQLException {
        return Objects.requireNonNull(textOrNull());
    }

    /** Reads a text. */
    public @Nullable String textOrNull() throws SQLException {
        String stored = result.getString(++column);
        return stored == null ? null : TextEscapes.unescape(stored);
    }

    /** Reads bytes that are not null. */
    public byte[] bytes() throws SQLException {
        return Objects.requireNonNull(bytesOrNull());
    }

    /** Reads bytes. */
    public byte @Nullable [] bytesOrNull() throws SQLException {
        byte[] bytes = result.getBytes(++column);
        bytesRead += bytes == null ? 0 : bytes.length;
        return bytes;
    }

    /** Maps the remaining rows, up to the one whose values of bytes pass a size. */
    <R> List<R> readAll(Mapper<R> mapper, long maxBytes) throws SQLException {
        var rows = new ArrayList<R>();
        while (bytesRead < maxBytes && next()) {
            rows.add(mapper.map(this));
        }
        return rows;
    }

    /** Returns the size of the values of bytes that have been read. */
    long bytesRead() {
        return bytesRead;
    }
}
