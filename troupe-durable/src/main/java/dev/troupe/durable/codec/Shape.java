package dev.troupe.durable.codec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the values of one declared type are written and read. {@link Output} and {@link Input} deal with null. */
interface Shape {
    void write(Output out, Object value);

    /** Reads the item that starts at the current token, and stops on its last token. */
    Object read(Input in);

    /** Returns what a field of this type reads as, when it was added after the record was stored. */
    default @Nullable Object absent() {
        return null;
    }

    /** Returns whether null is no value of this type. */
    default boolean primitive() {
        return false;
    }

    /** Returns the shapes of what a value may directly hold. */
    default List<Shape> parts() {
        return List.of();
    }
}
