package dev.troupe.durable.codec;

import dev.troupe.durable.codec.RecordShape.Field;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Makes the digest that is stored with a message id, and compares a retry with it (D4). A digest says which fields its
 * records had, so that a later release compares only those:
 *
 * <pre>
 * 16 bytes    the hash of the canonical form; in format 1 a digest ends here
 * 1 byte      n, the number of skippable fields that hold a value
 * n * 19      for each of them, its tag and the hash of the form in which it is the only one of the n
 * 16 bytes    if n is not 0, the hash of the form with none of them
 * 3 bytes     for each field of each record type in the message, its tag
 * </pre>
 *
 * <p>A tag is a hash of the record's and the field's stored names. If a new field's tag collides with a stored one, the
 * field is compared when it need not be. So a collision can refuse a retry, but never accepts other content.
 */
final class Digests {
    private static final int HASH_BYTES = 16;
    private static final int TAG_BYTES = 3;
    private static final int MAX_SKIPPABLE = 127;

    // Bounds the search for the fields that a digest of format 1 lacked.
    private static final int MAX_DEFAULTED_FIELDS = 12;
    private static final long MAX_SEARCH_BYTES = 64 << 20;

    private final Function<FieldFilter, byte[]> canonicalForm;

    /** Takes what writes one message's canonical form. */
    Digests(Function<FieldFilter, byte[]> canonicalForm) {
        this.canonicalForm = canonicalForm;
    }

    static int tag(String record, String field) {
        return (int) (Codec.hash(record + "\n" + field) >>> (Long.SIZE - TAG_BYTES * Byte.SIZE));
    }

    byte[] make() {
        var found = new FieldsFound();
        var out = new ByteArrayOutputStream();
        out.writeBytes(hash(found));
        Set<Integer> skippable = found.skippable.size() <= MAX_SKIPPABLE ? found.skippable : Set.of();
        out.write(skippable.size());
        for (int tag : skippable) {
            writeTag(out, tag);
            out.writeBytes(hash(field -> field.tag() == tag || !skippable.contains(field.tag())));
        }
        if (!skippable.isEmpty()) {
            out.writeBytes(hash(field -> !skippable.contains(field.tag())));
        }
        found.records.sort(Comparator.comparing(RecordShape::key));
        for (RecordShape record : found.records) {
            for (Field field : record.comparedFields()) {
                writeTag(out, field.tag());
            }
        }
        return out.toByteArray();
    }

    /** Takes the tags of all fields that this release has. */
    boolean matches(byte[] digest, Set<Integer> known) {
        if (startsWith(digest, hash(_ -> true))) {
            return true;
        } else if (digest.length == HASH_BYTES) {
            return matchesWithoutDefaults(digest);
        }
        Stored stored = Stored.parse(digest);
        return startsWith(digest, hash(field -> stored.tags.contains(field.tag())))
                || (!known.containsAll(stored.skippable.keySet()) && matchesWithoutSkipped(stored, known));
    }

    /** Returns whether the digest covers every field of this message, and also one that this release lacks. */
    boolean isOfNewerRecords(byte[] digest, Set<Integer> known) {
        Stored stored = Stored.parse(digest);
        var found = new FieldsFound();
        var _ = canonicalForm.apply(found);
        return stored.tags.stream().anyMatch(tag -> !known.contains(tag) && !stored.skippable.containsKey(tag))
                && found.records.stream()
                        .flatMap(record -> Arrays.stream(record.comparedFields()))
                        .allMatch(field -> stored.tags.contains(field.tag()));
    }

    /** Compares everything but the skippable fields that this release does not have. */
    private boolean matchesWithoutSkipped(Stored stored, Set<Integer> known) {
        FieldFilter required = field -> stored.tags.contains(field.tag()) && !stored.skippable.containsKey(field.tag());
        return Arrays.equals(stored.withoutSkippable, hash(required))
                && stored.skippable.entrySet().stream()
                        .filter(entry -> known.contains(entry.getKey()))
                        .allMatch(entry -> Arrays.equals(
                                entry.getValue(),
                                hash(field -> field.tag() == entry.getKey() || required.includes(field))));
    }

    /**
     * A digest of format 1 does not tell a field that was missing from one that was zero. So only a field that holds
     * just what its constructor fills in for zero may be left out: in both cases the first message reads as this one.
     */
    private boolean matchesWithoutDefaults(byte[] digest) {
        var found = new DefaultsFound();
        long size = canonicalForm.apply(found).length;
        List<Field> defaulted = found.defaulted.stream()
                .filter(field -> !found.given.contains(field))
                .toList()
                .reversed(); // new fields tend to come last
        long subsets = Math.min(1L << Math.min(defaulted.size(), MAX_DEFAULTED_FIELDS), MAX_SEARCH_BYTES / size);
        for (long subset = 1; subset < subsets; subset++) {
            long leftOut = subset;
            FieldFilter others = field -> {
                int index = defaulted.indexOf(field);
                return index < 0 || index >= MAX_DEFAULTED_FIELDS || (leftOut >> index & 1) == 0;
            };
            if (startsWith(digest, hash(others))) {
                return true;
            }
        }
        return false;
    }

    private byte[] hash(FieldFilter filter) {
        return Arrays.copyOf(Codec.sha256(canonicalForm.apply(filter)), HASH_BYTES);
    }

    private static boolean startsWith(byte[] digest, byte[] hash) {
        return digest.length >= HASH_BYTES && Arrays.equals(digest, 0, HASH_BYTES, hash, 0, HASH_BYTES);
    }

    private static void writeTag(ByteArrayOutputStream out, int tag) {
        out.write(tag >> 16);
        out.write(tag >> 8);
        out.write(tag);
    }

    /** What a digest says after its first hash. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Stored(Map<Integer, byte[]> skippable, byte[] withoutSkippable, Set<Integer> tags) {
        /** A digest that is cut short names no fields. */
        static Stored parse(byte[] digest) {
            int count = digest.length > HASH_BYTES ? Byte.toUnsignedInt(digest[HASH_BYTES]) : 0;
            int tagsAt = HASH_BYTES + 1 + count * (TAG_BYTES + HASH_BYTES) + (count > 0 ? HASH_BYTES : 0);
            if (digest.length < tagsAt) {
                return new Stored(Map.of(), new byte[0], Set.of());
            }
            ByteBuffer in = ByteBuffer.wrap(digest).position(HASH_BYTES + 1);
            Map<Integer, byte[]> skippable = new HashMap<>();
            for (int i = 0; i < count; i++) {
                skippable.put(readTag(in), readHash(in));
            }
            byte[] withoutSkippable = count > 0 ? readHash(in) : new byte[0];
            Set<Integer> tags = new HashSet<>();
            while (in.remaining() >= TAG_BYTES) {
                tags.add(readTag(in));
            }
            return new Stored(skippable, withoutSkippable, tags);
        }

        private static int readTag(ByteBuffer in) {
            return Short.toUnsignedInt(in.getShort()) << 8 | Byte.toUnsignedInt(in.get());
        }

        private static byte[] readHash(ByteBuffer in) {
            byte[] hash = new byte[HASH_BYTES];
            in.get(hash);
            return hash;
        }
    }

    /** Includes every field, and notes the record types and the skippable fields that hold a value. */
    private static final class FieldsFound implements FieldFilter {
        final List<RecordShape> records = new ArrayList<>(4);
        final SortedSet<Integer> skippable = new TreeSet<>();

        @Override
        public void enter(RecordShape shape, Object record) {
            if (!records.contains(shape)) {
                records.add(shape);
            }
        }

        @Override
        public boolean includes(Field field) {
            if (field.skippable()) {
                skippable.add(field.tag());
            }
            return true;
        }
    }

    /** Includes every field, and notes which ones hold their constructor's default, and which hold something else. */
    private static final class DefaultsFound implements FieldFilter {
        final Set<Field> defaulted = new LinkedHashSet<>();
        final Set<Field> given = new HashSet<>();

        @Override
        public void enter(RecordShape shape, Object record) {
            for (Field field : shape.fields()) {
                if (!given.contains(field) && !field.isAbsentIn(record)) {
                    (shape.holdsDefault(record, field) ? defaulted : given).add(field);
                }
            }
        }

        @Override
        public boolean includes(Field field) {
            return true;
        }
    }
}
