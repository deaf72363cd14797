/** The durable actor of a run. It records what the method calls, starts attempts and undoes steps. */
@NullMarked
package dev.troupe.workflow.run;

import org.jspecify.annotations.NullMarked;
