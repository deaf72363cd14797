/** Describes steps, and executes their attempts: timeouts, retries and the limit on concurrent steps. */
@NullMarked
package dev.troupe.workflow.step;

import org.jspecify.annotations.NullMarked;
