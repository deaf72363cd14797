package dev.troupe.durable.codec;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;

/**
 * The fields of a record: {@code {"field": value, ...}}. Every field is written, even a zero or a null, so that a reader
 * which has lost or renamed it always notices (D6).
 */
final class RecordShape implements Shape {
    private static final Object UNREAD = new Object();

    /**
     * One component.
     *
     * @param label its name in the source, for messages
     * @param getter of type {@code (Object)Object}
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared or changed
    record Field(String name, byte[] key, String label, Shape shape, MethodHandle getter) {
        Field(String storedName, String label, Shape shape, MethodHandle getter) {
            this(storedName, Output.fragment(out -> out.text(storedName)), label, shape, getter);
        }
    }

    private final String label;
    private final Field[] fields;
    private final Field[] canonicalFields;
    private final PropertyNameMatcher keys;
    private final MethodHandle constructor; // (Object[])Object

    RecordShape(String label, List<Field> fields, MethodHandle constructor) {
        this.label = label;
        this.fields = fields.toArray(Field[]::new);
        this.canonicalFields = fields.stream()
                .filter(field -> !(field.shape instanceof ReferenceShapes.OfReply))
                .sorted(Comparator.comparing(field -> field.name))
                .toArray(Field[]::new);
        this.keys = Cbor.matcher(fields.stream().map(field -> field.name).toList());
        this.constructor = constructor;
    }

    @Override
    public void write(Output out, Object record) {
        boolean canonical = out.canonical();
        out.startMap();
        for (Field field : canonical ? canonicalFields : fields) {
            try {
                Object value = (Object) field.getter.invokeExact(record);
                if (!canonical || !Objects.equals(field.shape.absent(), value)) {
                    out.raw(field.key);
                    out.write(field.shape, value);
                }
            } catch (Throwable e) {
                throw CodecException.inField(field.label, e);
            }
        }
        out.end();
    }

    @Override
    public Object read(Input in) {
        in.expect(JsonToken.START_OBJECT);
        @Nullable Object[] values = new Object[fields.length];
        Arrays.fill(values, UNREAD);
        for (int i; (i = in.cbor().nextNameMatch(keys)) != PropertyNameMatcher.MATCH_END_OBJECT; ) {
            if (i < 0) {
                throw new CodecException(label + " has no field " + in.quotedKey()
                        + "; if it was renamed give it @StoredName, and if it was removed add an @Upcaster");
            }
            try {
                if (values[i] != UNREAD) {
                    throw new CodecException("it occurs twice");
                }
                values[i] = in.readNext(fields[i].shape);
            } catch (RuntimeException e) {
                throw CodecException.inField(fields[i].label, e);
            }
        }
        for (int i = 0; i < values.length; i++) {
            if (values[i] == UNREAD) {
                values[i] = fields[i].shape.absent();
            }
        }
        try {
            return (Object) constructor.invokeExact(values);
        } catch (Throwable e) {
            throw CodecException.during("the constructor of " + label + " threw", e);
        }
    }

    @Override
    public List<Shape> parts() {
        return Arrays.stream(fields).map(Field::shape).toList();
    }

    /** Returns the codec of the answers to a reply, if that very object is one of the record's own fields. */
    @SuppressWarnings("ReferenceEquality") // a reply is its identity
    @Nullable
    Codec<Object> answers(Object record, Object reply) {
        for (Field field : fields) {
            try {
                if (field.shape instanceof ReferenceShapes.OfReply(var answers)
                        && (Object) field.getter.invokeExact(record) == reply) {
                    return answers;
                }
            } catch (Throwable e) {
                throw CodecException.inField(field.label, e);
            }
        }
        return null;
    }
}
