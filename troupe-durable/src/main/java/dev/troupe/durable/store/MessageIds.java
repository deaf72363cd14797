package dev.troupe.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.StepKeys;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.Row;
import dev.troupe.durable.sql.Sql;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The message ids that have taken effect, with their first replies (D4). */
public final class MessageIds {
    private static final int ENTITY_BYTES = 12;
    private static final int TOKEN_BYTES = 28;
    private static final int PRUNE_ROWS = 5000;
    private static final byte[] REFUSED = {0}; // as a digest: the id was settled before its message took effect
    private static final long DAY_MILLIS = 86_400_000;
    private static final String PINNED =
            "EXISTS (SELECT 1 FROM troupe_id_pin pin WHERE pin.scope = troupe_message_id.scope)";

    /**
     * A message with an id.
     *
     * @param kind the entity's type and the message's stored name, with a slash between them
     * @param token a hash of the entity, and then a hash of the message's type and id
     * @param digest a hash of the message's content
     * @param scope see {@link StepKeys}; null unless the id holds a step's key
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Key(
            String messageId,
            String kind,
            byte[] token,
            byte[] digest,
            @Nullable String scope) {
        /** Returns the key of a message to an entity, or throws {@link IllegalArgumentException} if it cannot be encoded. */
        public static Key of(Address to, Codec<Object> messages, Object message, String messageId) {
            return of(to, messages.nameOf(message), messageId, messages.digest(message));
        }

        /** Returns the key under which an id is refused. */
        public static Key refused(Address to, String record, String messageId) {
            return of(to, record, messageId, REFUSED);
        }

        private static Key of(Address to, String record, String messageId, byte[] digest) {
            byte[] token = Arrays.copyOf(hash(to.type(), to.id()), TOKEN_BYTES);
            System.arraycopy(hash(record, messageId), 0, token, ENTITY_BYTES, TOKEN_BYTES - ENTITY_BYTES);
            return new Key(messageId, to.type() + "/" + record, token, digest, StepKeys.scopeIn(messageId));
        }

        /** Returns the key of the same message under another id. */
        public Key withId(Address to, String otherId) {
            return of(to, kind.substring(to.type().length() + 1), otherId, digest);
        }

        /** Returns the token in a form that can be a map's key. */
        public Object identity() {
            return ByteBuffer.wrap(token);
        }
    }

    /**
     * An id that has taken effect.
     *
     * @param reply null until one is given; {@link StoredReply#of} reads it
     * @param pinned whether it is kept after it has expired
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Seen(byte[] digest, byte @Nullable [] reply, long expires, boolean pinned) {}

    /**
     * An earlier message with the same id.
     *
     * @param mail the id of its row, or 0 if it has been handled
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Sent(byte[] digest, long mail) {}

    /** Takes a token. The row may have expired. */
    public static final Query<Seen> SEEN = new Query<>(
            "token bytea",
            "SELECT digest, reply, expires, CASE WHEN scope IS NOT NULL AND " + PINNED
                    + " THEN 1 END FROM troupe_message_id WHERE token = :token",
            row -> new Seen(row.bytes(), row.bytesOrNull(), row.number(), row.number() == 1));

    /** Takes a token and the time. Gives the messages that have taken effect, or are in the stored mail. */
    public static final Query<Sent> SENT =
            new Query<>("token bytea, now bigint", """
            SELECT digest, 0 AS mail FROM troupe_message_id WHERE token = :token AND (expires + 0 > :now OR %s)
            UNION ALL SELECT digest, id FROM troupe_mail WHERE token = :token""".formatted(PINNED), row -> new Sent(row.bytes(), row.number()));

    /** Takes what {@link #tokensOf} returns. The rows may have expired. */
    public static final Query<byte[]> TOKENS = new Query<>(
            "low bytea, high bytea, count bigint",
            "SELECT token FROM troupe_message_id WHERE token >= :low AND token <= :high ORDER BY token LIMIT :count",
            Row::bytes);

    /** A row, for reading all of them. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Listed(byte[] token, String type, String message, byte @Nullable [] reply) {
        private static Listed of(Row row) throws SQLException {
            byte[] token = row.bytes();
            String[] kind = row.text().split("/", 2);
            byte[] data = row.bytes();
            return new Listed(token, kind[0], kind[1], Arrays.equals(data, token) ? null : data);
        }
    }

    /** Takes the token to list after, the time, and a size in bytes. Gives ids that have not expired. */
    public static final Query<Listed> PAGE = Query.page("after bytea, now bigint", """
            SELECT token AS position, kind, coalesce(reply, token) AS data FROM troupe_message_id
            WHERE token > :after AND expires + 0 > :now ORDER BY token LIMIT 1024""", Listed::of);

    private static final String ROW = "token bytea, kind text, digest bytea, expires bigint, reply bytea, scope text";
    private static final String INSERT =
            "INSERT INTO troupe_message_id SELECT :token, :kind, :digest, :expires, :reply, :scope {rows}";
    private static final Sql ADD = new Sql(ROW, INSERT);
    private static final Sql REPLACE = new Sql(ROW, INSERT + " " + """
            WHERE true ON CONFLICT (token)
            DO UPDATE SET digest = excluded.digest, reply = excluded.reply, expires = excluded.expires,
              scope = excluded.scope""");
    // The row is known by its expiry, which pruning may have put off by whole days.
    private static final Sql ANSWER =
            new Sql("token bytea, digest bytea, expires bigint, reply bytea", """
            UPDATE troupe_message_id SET reply = :reply {rows}
            WHERE token = :token AND digest = :digest AND expires + 0 >= :expires AND (expires - :expires) %\s""" + DAY_MILLIS + " = 0");
    private static final Sql ERASE = new Sql(
            "low bytea, high bytea", "DELETE FROM troupe_message_id {rows} WHERE token >= :low AND token <= :high");

    private MessageIds() {}

    /**
     * Records that a message has taken effect, or adds its reply.
     *
     * @param isNew whether the token is known to have no row, which saves a probe of the index
     */
    public static Change mark(Key key, Seen seen, boolean isNew) {
        return Change.keyed(
                key.identity(),
                isNew ? ADD : REPLACE,
                key.token(),
                key.kind(),
                seen.digest(),
                seen.expires(),
                seen.reply(),
                key.scope());
    }

    /** Adds the reply to a row that an earlier commit stored. If that row has been erased or replaced, it does nothing. */
    public static Change answer(Key key, Seen seen) {
        List<Object> rivals = List.of(key.identity(), ByteBuffer.wrap(key.token(), 0, ENTITY_BYTES));
        return Change.unless(rivals, ANSWER, key.token(), seen.digest(), seen.expires(), seen.reply());
    }

    /** Forgets all of an entity's message ids. */
    public static Change erase(Address at) {
        byte[] low = lowestToken(at);
        return Change.keyed(ByteBuffer.wrap(low), ERASE, low, highestToken(low));
    }

    /** Returns the key with which {@link #TOKENS} gives up to a number of an entity's tokens. */
    public static Object[] tokensOf(Address at, long count) {
        byte[] low = lowestToken(at);
        return new Object[] {low, highestToken(low), count};
    }

    private static byte[] lowestToken(Address at) {
        return Arrays.copyOf(hash(at.type(), at.id()), ENTITY_BYTES);
    }

    private static byte[] highestToken(byte[] lowest) {
        byte[] highest = Arrays.copyOf(lowest, TOKEN_BYTES);
        Arrays.fill(highest, ENTITY_BYTES, TOKEN_BYTES, (byte) -1);
        return highest;
    }

    /** Returns whether a row's digest says that its id is refused. */
    public static boolean isRefused(byte[] digest) {
        return Arrays.equals(digest, REFUSED);
    }

    /** Deletes some expired ids, or puts off their expiry while they are pinned. Returns whether there may be more. */
    public static boolean prune(Database database, long now) {
        String oldest =
                " WHERE expires <= ? AND token IN (SELECT token FROM troupe_message_id WHERE expires <= ? ORDER BY expires LIMIT "
                        + PRUNE_ROWS + ") AND ";
        return database.session(
                        session -> session.update("DELETE FROM troupe_message_id" + oldest + "NOT " + PINNED, now, now)
                                + session.update(
                                        "UPDATE troupe_message_id SET expires = expires + ((? - expires) / "
                                                + DAY_MILLIS + " + 1) * " + DAY_MILLIS + oldest + PINNED,
                                        now,
                                        now,
                                        now))
                >= PRUNE_ROWS;
    }

    private static byte[] hash(String name, String text) {
        return Codec.sha256((name.length() + ":" + name + text).getBytes(UTF_8));
    }
}
