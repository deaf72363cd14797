/**
 * Feeds an entity type's events to the user's read models. Start at {@code Projections}.
 *
 * <p>Each projection has a {@code ProjectionRunner}, whose thread runs one {@code Round} after another. A round reads a
 * page of the {@code JournalFeed} from the {@code Checkpoint} on, fetches the {@code JournalRows} that the page lists, and hands
 * their events to a {@code ReadModel}. The runner then saves the checkpoint. While runners sleep, one {@code
 * ProjectionMonitor} watches the store for all of them.
 */
@NullMarked
package dev.troupe.durable.projection;

import org.jspecify.annotations.NullMarked;
