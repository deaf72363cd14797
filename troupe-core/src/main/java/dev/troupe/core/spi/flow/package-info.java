/** Joins reactive streams to actors. */
@NullMarked
package dev.troupe.core.spi.flow;

import org.jspecify.annotations.NullMarked;
