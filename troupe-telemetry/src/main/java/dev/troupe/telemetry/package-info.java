/** Shows an actor system in the tools that a team already runs. Attach each class that you want, once per system. */
@NullMarked
package dev.troupe.telemetry;

import org.jspecify.annotations.NullMarked;
