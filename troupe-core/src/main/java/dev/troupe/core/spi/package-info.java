/**
 * All that Troupe's other modules may use of the core. It is no API for applications, and changes between releases.
 *
 * <p>Start at {@link dev.troupe.core.spi.SystemRuntime#of}. It registers entity types, walks the actors, and closes a
 * {@link dev.troupe.core.spi.SystemExtension} with the system. The subpackages each serve one need:
 *
 * <ul>
 *   <li>{@code mail}: route, hold back or observe messages;
 *   <li>{@code thread}: run a background thread, retry, and read the time;
 *   <li>{@code metrics}, {@code trace} and {@code log}: report what happens.
 * </ul>
 *
 * <p>A member marked {@code @Internal} is public only because the core's own packages share it.
 * The build fails if another module uses one, or any package of the core outside this one. Only the test kit, which
 * replaces the scheduler, may use those members and {@code core.schedule}.
 */
@NullMarked
package dev.troupe.core.spi;

import org.jspecify.annotations.NullMarked;
