/** A live, read-only web page that shows a running actor system. */
@NullMarked
package dev.troupe.inspector;

import org.jspecify.annotations.NullMarked;
