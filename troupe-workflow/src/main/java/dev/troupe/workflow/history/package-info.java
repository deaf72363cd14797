/** The events and messages of a run, and the state that its events add up to. */
@NullMarked
package dev.troupe.workflow.history;

import org.jspecify.annotations.NullMarked;
