/** Wires a workflow to a store, and implements the handles that applications call. */
@NullMarked
package dev.troupe.workflow.registration;

import org.jspecify.annotations.NullMarked;
