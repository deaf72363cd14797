/**
 * Follows one entity's journal from any node. An {@code EventFollower} reads pages at its caller's pace, and at the end
 * waits on the node's {@code JournalWatcher}.
 */
@NullMarked
package dev.troupe.durable.follow;

import org.jspecify.annotations.NullMarked;
