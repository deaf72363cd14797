/** What Troupe's other modules may use of workflows, beside the public API. */
@NullMarked
package dev.troupe.workflow.spi;

import org.jspecify.annotations.NullMarked;
