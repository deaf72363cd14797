/** Limits that all nodes share (W7). Start reading at {@code LimitActor}. */
@NullMarked
package dev.troupe.workflow.limit;

import org.jspecify.annotations.NullMarked;
