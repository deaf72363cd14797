package dev.troupe.durable.codec;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * The order that a set or a map keeps as it changes, stored as a CBOR tag. Without it, a {@code TreeMap} in a {@code Map}
 * field would behave differently once its state had come from a snapshot.
 */
enum CanonicalOrder {
    AS_WRITTEN(-1),
    ASCENDING(45_001),
    DESCENDING(45_002);

    private final int tag;

    CanonicalOrder(int tag) {
        this.tag = tag;
    }

    static CanonicalOrder of(Object container) {
        return switch (container) {
            case SortedSet<?> set -> by(set.comparator());
            case SortedMap<?, ?> map -> by(map.comparator());
            case EnumSet<?> _, EnumMap<?, ?> _ -> ASCENDING;
            default -> AS_WRITTEN;
        };
    }

    private static CanonicalOrder by(@Nullable Comparator<?> comparator) {
        if (comparator == null || comparator.equals(Comparator.naturalOrder())) {
            return ASCENDING;
        } else if (comparator.equals(Collections.reverseOrder())) {
            return DESCENDING;
        }
        throw new CodecException("a comparator cannot be stored; use the natural order or its reverse,"
                + " or copy the content into a LinkedHashSet or a LinkedHashMap");
    }

    /** Returns the order of the array that starts at the current token. */
    static CanonicalOrder read(Input in) {
        int found = in.cbor().getCurrentTag();
        return found == ASCENDING.tag ? ASCENDING : found == DESCENDING.tag ? DESCENDING : AS_WRITTEN;
    }

    /** Equal values have one digest, whatever their order. */
    void write(Output out) {
        if (this != AS_WRITTEN && !out.canonical()) {
            out.tag(tag);
        }
    }

    /** Returns whether this order needs a tree, and a field of the declared class can hold one. */
    boolean fits(Class<?> declared, Class<?> tree) {
        return this != AS_WRITTEN && declared.isAssignableFrom(tree);
    }

    @Nullable
    Comparator<Object> comparator() {
        return this == DESCENDING ? Collections.reverseOrder() : null;
    }
}
