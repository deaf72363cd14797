package dev.troupe.durable.store;

import dev.troupe.durable.spi.Address;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Sql;
import org.jspecify.annotations.Nullable;

/**
 * Stored messages. The sender's commit inserts a row, and the receiver's deletes it. Ids follow the order of any one
 * sender, but a row may become visible after one with a higher id from another node.
 */
public final class Mail {
    /** A stored message; {@link StoredMessage#of} reads its data. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Stored(long id, long size, byte[] data) implements SizedRow {}

    /** An entity that has mail, and the id of its newest. */
    public record Waiting(String entity, long lastId) {}

    /** The most rows that {@link #PAGE} gives. */
    public static final int PAGE_ROWS = 1024;

    /** Takes the type, the entity, the id to read after, the last id to read, what {@link SizedRow} adds, and a size in bytes. */
    public static final Query<Stored> PAGE = Query.page(
            "type text, entity text, after bigint, last bigint" + SizedRow.PARAMETERS,
            """
            SELECT id AS position, %s FROM troupe_mail
            WHERE type = :type AND entity = :entity AND id > :after AND id <= :last ORDER BY id LIMIT %d""".formatted(SizedRow.COLUMNS, PAGE_ROWS),
            row -> new Stored(row.number(), row.number(), row.bytes()));

    /** Takes the type, the entity to list after, and a {@code 1} or {@code 0} for each shard: whether to list it. */
    public static final Query<Waiting> WAITING =
            new Query<>("type text, after text, shards text", """
            SELECT entity, (SELECT max(m.id) FROM troupe_mail m WHERE m.type = :type AND m.entity = listed.entity)
            FROM (SELECT DISTINCT entity FROM (
              SELECT entity FROM troupe_mail WHERE type = :type AND entity > :after AND substr(:shards, shard + 1, 1) = '1'
              ORDER BY entity LIMIT 1024) page) listed
            ORDER BY entity""", row -> new Waiting(row.text(), row.number()));

    private static final Sql SEND = new Sql(
            "type text, entity text, shard bigint, token bytea, digest bytea, data bytea",
            "INSERT INTO troupe_mail SELECT :type, :entity, :id, :shard, :token, :digest, :data {rows}");
    private static final Sql DONE = new Sql(
            "type text, entity text, mail bigint",
            "DELETE FROM troupe_mail {rows} WHERE type = :type AND entity = :entity AND id = :mail");
    private static final Sql ERASE = new Sql(
            "type text, entity text, last bigint",
            "DELETE FROM troupe_mail {rows} WHERE type = :type AND entity = :entity AND id <= :last");

    private Mail() {}

    /** Returns the id of the row that a commit added at this ordinal. */
    public static long id(long commit, int ordinal) {
        return (commit << Database.ORDINAL_BITS) + ordinal;
    }

    /** Returns the highest id that a commit can give. */
    public static long lastIdOf(long commit) {
        return id(commit + 1, 0) - 1;
    }

    /** Returns the commit that gave an id. */
    public static long commitOf(long id) {
        return id >>> Database.ORDINAL_BITS;
    }

    /** Stores a message, given as {@link StoredMessage#data}. */
    public static Change send(Address to, MessageIds.@Nullable Key key, byte[] data) {
        return key == null ? send(to, null, null, data) : send(to, key.token(), key.digest(), data);
    }

    /** Stores a message of which only the token and the digest of its key are at hand. */
    public static Change send(Address to, byte @Nullable [] token, byte @Nullable [] digest, byte[] data) {
        return Change.of(SEND, to.type(), to.id(), (long) to.shard(), token, digest, data);
    }

    /** Deletes a message that has been handled. */
    public static Change done(Address at, long id) {
        return Change.of(DONE, at.type(), at.id(), id);
    }

    /** Deletes an entity's mail up to a commit. */
    public static Change erase(Address at, long commit) {
        return Change.of(ERASE, at.type(), at.id(), lastIdOf(commit));
    }
}
