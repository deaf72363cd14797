package dev.troupe.durable.codec;

import java.io.OutputStream;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser.NumberType;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.dataformat.cbor.CBORConstants;
import tools.jackson.dataformat.cbor.CBORParser;

/**
 * Where values are being read from, by one thread. Nothing is coerced: an item of the wrong kind fails. Nothing is sized
 * by a count in the input, so memory grows only with the bytes that are really there.
 */
final class Input implements AutoCloseable {
    private static final OutputStream NOWHERE = OutputStream.nullOutputStream();

    private final CBORParser cbor;
    private final References references;
    private final int maxBytes;
    private final boolean small;
    private final CodecLimits limits = new CodecLimits();
    private final boolean skipsNewFields;
    private @Nullable Set<RecordShape.Field> missing;
    private int userCalls;

    Input(byte[] bytes, int offset, int length, References references, int maxBytes, boolean skipsNewFields) {
        this.skipsNewFields = skipsNewFields;
        Objects.checkFromIndexSize(offset, length, bytes.length);
        this.cbor = (CBORParser) Cbor.FACTORY.createParser(ObjectReadContext.empty(), bytes, offset, length);
        this.references = references;
        this.maxBytes = maxBytes;
        this.small = length <= Spares.MAX_KEPT_BYTES;
    }

    CBORParser cbor() {
        return cbor;
    }

    CodecLimits limits() {
        return limits;
    }

    References references() {
        return references;
    }

    /** Returns whether unknown fields are skipped even if they are not marked as skippable. */
    boolean skipsNewFields() {
        return skipsNewFields;
    }

    /** Has the fields that the input lacks added to a set. */
    void collectMissingFields(@Nullable Set<RecordShape.Field> into) {
        missing = into;
    }

    void missed(RecordShape.Field field) {
        if (missing != null) {
            missing.add(field);
        }
    }

    /** Notes a call of a constructor or an upcaster, which may turn two stored values into one. */
    void countUserCode() {
        userCalls++;
    }

    int userCalls() {
        return userCalls;
    }

    /** Passes over the next item, with all that it holds. */
    void skipNext() {
        if (cbor.nextToken() == null) {
            throw new CodecException("expected a value but found " + describe(null));
        }
        cbor.skipChildren();
    }

    /** Returns how many bytes are unread, and leaves them so. */
    int remaining() {
        return cbor.releaseBuffered(NOWHERE);
    }

    @Nullable
    Object readRoot(Shape shape) {
        limits.reset(maxBytes);
        return readNext(shape);
    }

    @Nullable
    Object readNext(Shape shape) {
        cbor.nextToken();
        return readCurrent(shape);
    }

    @Nullable
    Object readCurrent(Shape shape) {
        if (cbor.currentToken() == JsonToken.VALUE_NULL && !shape.primitive()) {
            return null;
        }
        return shape instanceof Scalars.Text text ? text.read(this) : shape.read(this); // see Output.write
    }

    /** Moves to the next element of an array, or returns false at its end. */
    boolean nextElement() {
        return cbor.nextToken() != JsonToken.END_ARRAY;
    }

    void expect(JsonToken token) {
        if (cbor.currentToken() != token) {
            throw new CodecException("expected " + describe(token) + " but found " + describe(cbor.currentToken()));
        }
        // Inside this tag, a few bytes can repeat a large earlier string, again and again.
        if (token.isStructStart() && cbor.getCurrentTags().contains(CBORConstants.TAG_ID_STRINGREF_NAMESPACE)) {
            throw new CodecException("CBOR string references are not allowed");
        }
    }

    void expectNext(JsonToken token) {
        cbor.nextToken();
        expect(token);
    }

    long integer(long min, long max) {
        expect(JsonToken.VALUE_NUMBER_INT);
        if (cbor.getNumberType() == NumberType.BIG_INTEGER || cbor.getLongValue() < min || cbor.getLongValue() > max) {
            throw new CodecException("the number is outside the range " + min + " to " + max);
        }
        return cbor.getLongValue();
    }

    long nextInteger(long min, long max) {
        cbor.nextToken();
        return integer(min, max);
    }

    String text() {
        expect(JsonToken.VALUE_STRING);
        return cbor.getString();
    }

    byte[] bytes() {
        expect(JsonToken.VALUE_EMBEDDED_OBJECT);
        if (cbor.getEmbeddedObject() instanceof byte[] bytes) {
            return bytes;
        }
        throw new CodecException("expected bytes but found a CBOR simple value");
    }

    /** Returns the key that did not match. */
    String key() {
        expect(JsonToken.PROPERTY_NAME);
        return cbor.currentName();
    }

    /** Returns the key that did not match, fit for a message. */
    String quotedKey() {
        return '"' + CodecException.printable(key()) + '"';
    }

    private static String describe(@Nullable JsonToken token) {
        return switch (token) {
            case null -> "the end of the input";
            case START_OBJECT -> "a record or an enum";
            case END_OBJECT -> "the end of a record";
            case START_ARRAY -> "an array";
            case END_ARRAY -> "the end of an array";
            case PROPERTY_NAME -> "a name";
            case VALUE_STRING -> "text";
            case VALUE_NUMBER_INT -> "an integer";
            case VALUE_NUMBER_FLOAT -> "a fraction";
            case VALUE_TRUE, VALUE_FALSE -> "a boolean";
            case VALUE_NULL -> "null";
            case VALUE_EMBEDDED_OBJECT, NOT_AVAILABLE -> "bytes";
        };
    }

    @Override
    public void close() {
        // All that closing does is to keep the parser's buffers, which may have grown as large as the input.
        if (small) {
            cbor.close();
        }
    }
}
