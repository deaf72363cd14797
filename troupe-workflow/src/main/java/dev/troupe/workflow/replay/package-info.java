/** Executes a workflow method against a run's history, and reports where it stopped. It stores nothing. */
@NullMarked
package dev.troupe.workflow.replay;

import org.jspecify.annotations.NullMarked;
