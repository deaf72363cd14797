/**
 * Turns users' records into CBOR and back. At registration, a {@code Schema} walks the declared type and makes one
 * {@code Shape} for each type that it reaches. Shapes write to an {@code Output}, and read with Jackson's parser. The input only
 * ever chooses among shapes that exist, and never names a class (C4).
 */
@NullMarked
package dev.troupe.durable.codec;

import org.jspecify.annotations.NullMarked;
