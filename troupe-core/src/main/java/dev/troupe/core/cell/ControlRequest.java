package dev.troupe.core.cell;

import dev.troupe.core.spi.trace.Trace;

/** What another thread asks of an actor, apart from stopping. */
sealed interface ControlRequest {
    record Restart(long delayNanos) implements ControlRequest {}

    record Escalate(Throwable cause, Trace trace) implements ControlRequest {}

    record Passivate() implements ControlRequest {}

    record PassivateIfDue() implements ControlRequest {}
}
