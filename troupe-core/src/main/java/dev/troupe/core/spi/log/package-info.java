/** Keeps the log short, and keeps users' text and data from changing or leaking through it. */
@NullMarked
package dev.troupe.core.spi.log;

import org.jspecify.annotations.NullMarked;
