/** Threads, waits, time and chance. It runs tasks and knows nothing of actors. */
@NullMarked
package dev.troupe.core.schedule;

import org.jspecify.annotations.NullMarked;
