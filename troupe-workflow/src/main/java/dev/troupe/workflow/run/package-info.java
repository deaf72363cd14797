/** Runs a workflow: its actor, the replay of its method, and the attempts of its steps. */
@NullMarked
package dev.troupe.workflow.run;

import org.jspecify.annotations.NullMarked;
