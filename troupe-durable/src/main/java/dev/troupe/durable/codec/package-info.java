/**
 * Turns users' records into CBOR and back. At registration, a {@code Schema} walks the declared type and makes one
 * {@code Shape} for each type that it reaches. Shapes then write to and read from Jackson's streaming API. The input only
 * ever chooses among shapes that exist, and never names a class (C4).
 */
@NullMarked
package dev.troupe.durable.codec;

import org.jspecify.annotations.NullMarked;
