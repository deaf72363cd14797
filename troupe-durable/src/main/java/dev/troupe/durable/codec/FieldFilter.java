package dev.troupe.durable.codec;

/**
 * Chooses the fields of a value's canonical form. That form is hashed and never read back. It sorts sets, maps and
 * fields, takes an address by its path, and always leaves out replies and the fields that are zero, null or empty.
 */
interface FieldFilter {
    /** Is told of each record before its fields are offered. */
    default void enter(RecordShape shape, Object record) {}

    boolean includes(RecordShape.Field field);
}
