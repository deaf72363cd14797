package dev.troupe.core.schedule;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The right to take tasks, of which there is one per core, and the queue that goes with it. */
final class Place {
    /** Tasks that the holder activated. Any worker may take them. */
    final TaskQueue tasks = new TaskQueue();

    /** The worker that has this place, or null. */
    final AtomicReference<@Nullable Worker> holder = new AtomicReference<>();
}
