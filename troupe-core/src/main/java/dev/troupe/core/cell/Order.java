package dev.troupe.core.cell;

import dev.troupe.core.mail.Trace;

/** What another thread asks of an actor, apart from stopping. */
sealed interface Order {
    record Restart(long delayNanos) implements Order {}

    record Escalate(Throwable cause, Trace trace) implements Order {}

    record Passivate() implements Order {}

    record PassivateIfDue() implements Order {}
}
