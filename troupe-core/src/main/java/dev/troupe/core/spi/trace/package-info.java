/** The W3C trace context that every message carries (G9). */
@NullMarked
package dev.troupe.core.spi.trace;

import org.jspecify.annotations.NullMarked;
