/** Threads and time for the runtime's own background work. A simulation replaces both, so use no others. */
@NullMarked
package dev.troupe.core.spi.thread;

import org.jspecify.annotations.NullMarked;
