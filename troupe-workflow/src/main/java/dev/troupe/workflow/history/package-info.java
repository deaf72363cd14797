/** What is stored of a run, and what that adds up to. */
@NullMarked
package dev.troupe.workflow.history;

import org.jspecify.annotations.NullMarked;
