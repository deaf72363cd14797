package dev.troupe.durable.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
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

    /** Returns the size of the bytes that were read from this row and those before it. */
    long bytesRead() {
        return bytesRead;
    }
}
