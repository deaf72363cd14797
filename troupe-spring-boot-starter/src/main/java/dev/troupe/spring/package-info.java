/** Makes an actor system, and whatever the {@code troupe.*} properties ask for, into beans. */
@NullMarked
package dev.troupe.spring;

import org.jspecify.annotations.NullMarked;
