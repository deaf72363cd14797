/** The sender's side: addresses, stored tells, and what the application reads of a type. Start at {@code EntityPid}. */
@NullMarked
package dev.troupe.durable.client;

import org.jspecify.annotations.NullMarked;
