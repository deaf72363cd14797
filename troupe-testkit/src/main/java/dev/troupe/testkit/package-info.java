/** Tests for actors: {@link ActorTest} on real threads, and {@link SimulatedTest} under seeded schedules. */
@NullMarked
package dev.troupe.testkit;

import org.jspecify.annotations.NullMarked;
