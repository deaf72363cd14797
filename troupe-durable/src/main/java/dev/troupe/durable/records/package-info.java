/**
 * Annotations for the day that a stored or remote type changes. Plain records, sealed interfaces and enums need none of
 * them, and neither does moving a class or adding a field.
 */
@NullMarked
package dev.troupe.durable.records;

import org.jspecify.annotations.NullMarked;
