/** Workflows: plain methods, run by durable actors. Start at {@link dev.troupe.workflow.Workflows}. */
@NullMarked
package dev.troupe.workflow;

import org.jspecify.annotations.NullMarked;
