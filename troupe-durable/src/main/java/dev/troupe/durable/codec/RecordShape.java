package dev.troupe.durable.codec;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;
import tools.jackson.core.sym.PropertyNameMatcher;

/**
 * The fields of a record: {@code {"field": value, ...}}. Every field is written, even a zero or a null, so that a reader
 * which has lost or renamed it always notices (D6). A skippable field is written as {@code "field@skip"}.
 */
final class RecordShape implements Shape {
    private static final Object UNREAD = new Object();
    private static final String SKIPPABLE = "@skip"; // no stored name has an @

    /**
     * One component.
     *
     * @param key the name as it is written, with the mark of a skippable field
     * @param plainKey the name as it is written in the canonical form
     * @param tag what stands for it in a digest
     * @param label its name in the source, for messages
     * @param getter of type {@code (Object)Object}
     */
    @SuppressWarnings("ArrayRecordComponent") // compared by identity, and never changed
    record Field(
            String name,
            boolean skippable,
            byte[] key,
            byte[] plainKey,
            int tag,
            String label,
            Shape shape,
            MethodHandle getter) {
        Field(String recordKey, String name, boolean skippable, String label, Shape shape, MethodHandle getter) {
            this(
                    name,
                    skippable,
                    Output.fragment(out -> out.text(skippable ? name + SKIPPABLE : name)),
                    Output.fragment(out -> out.text(name)),
                    Digests.tag(recordKey, name),
                    label,
                    shape,
                    getter);
        }

        @Nullable
        Object of(Object record) {
            try {
                return (Object) getter.invokeExact(record);
            } catch (Throwable e) {
                throw CodecException.inField(label, e);
            }
        }

        /** Returns whether it holds what it would read as if it had not been stored. */
        boolean isAbsentIn(Object record) {
            return Objects.equals(shape.absent(), of(record));
        }
    }

    private final String key;
    private final String label;
    private final Field[] fields;
    private final Field[] comparedFields;
    private final PropertyNameMatcher keys; // each field's plain name, and then each field's marked name
    private final MethodHandle constructor; // (Object[])Object

    RecordShape(String key, String label, List<Field> fields, MethodHandle constructor) {
        this.key = key;
        this.label = label;
        this.fields = fields.toArray(Field[]::new);
        this.comparedFields = fields.stream()
                .filter(field -> !(field.shape instanceof ReferenceShapes.OfReply))
                .sorted(Comparator.comparing(field -> field.name))
                .toArray(Field[]::new);
        this.keys = Cbor.matcher(Stream.of("", SKIPPABLE)
                .flatMap(mark -> fields.stream().map(field -> field.name + mark))
                .toList());
        this.constructor = constructor;
    }

    /** Returns the record's stored name, with its version. */
    String key() {
        return key;
    }

    List<Field> fields() {
        return List.of(fields);
    }

    /** Returns the fields of the canonical form, in its order. Do not change the array. */
    Field[] comparedFields() {
        return comparedFields;
    }

    @Override
    public void write(Output out, Object record) {
        FieldFilter filter = out.filter();
        if (filter != null) {
            filter.enter(this, record);
        }
        out.startMap();
        for (Field field : filter == null ? fields : comparedFields) {
            try {
                Object value = (Object) field.getter.invokeExact(record);
                if (filter == null || (!Objects.equals(field.shape.absent(), value) && filter.includes(field))) {
                    out.raw(filter == null ? field.key : field.plainKey);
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
        String unmarked = null;
        for (int match; (match = in.cbor().nextNameMatch(keys)) != PropertyNameMatcher.MATCH_END_OBJECT; ) {
            if (match < 0) {
                if (!in.key().endsWith(SKIPPABLE)) {
                    unmarked = in.quotedKey();
                    if (!in.skipsNewFields()) {
                        throw unknownField(unmarked);
                    }
                }
                in.skipNext();
                continue;
            }
            int i = match < fields.length ? match : match - fields.length;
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
                if (unmarked != null) { // one field is unknown and another is missing, which is a rename
                    throw unknownField(unmarked);
                }
                values[i] = fields[i].shape.absent();
                in.missed(fields[i]);
            }
        }
        in.countUserCode();
        return construct(values);
    }

    private NewerReleaseException unknownField(String quotedKey) {
        return NewerReleaseException.unknown(label + " has no field " + quotedKey);
    }

    private Object construct(@Nullable Object[] values) {
        try {
            return (Object) constructor.invokeExact(values);
        } catch (Throwable e) {
            throw CodecException.during("the constructor of " + label + " threw", e);
        }
    }

    /** Returns whether a field holds what the constructor fills in when the field was not stored. */
    boolean holdsDefault(Object record, Field field) {
        @Nullable Object[] values = new Object[fields.length];
        Arrays.setAll(values, i -> fields[i].equals(field) ? field.shape.absent() : fields[i].of(record));
        try {
            return Objects.deepEquals(field.of(construct(values)), field.of(record));
        } catch (CodecException _) {
            return false; // the constructor requires the field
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
            if (field.shape instanceof ReferenceShapes.OfReply(var answers) && field.of(record) == reply) {
                return answers;
            }
        }
        return null;
    }
}
