/** The SQL tables that let runs be listed, found and followed without loading them. */
@NullMarked
package dev.troupe.workflow.table;

import org.jspecify.annotations.NullMarked;
