/** What an operator can change through the inspector. */
@NullMarked
package dev.troupe.inspector.action;

import org.jspecify.annotations.NullMarked;
