package dev.troupe.durable.spi;

import dev.troupe.core.spi.mail.BackgroundWork;

/** Work that a durable turn has piped. */
public interface PipedWork extends BackgroundWork {
    /**
     * Takes over the work's permit, and closes it once the turn that handles the outcome has run, or the outcome is dropped.
     * A handler that dies on the outcome then counts against the work. Call it from the work's own thread, at most once.
     */
    void closeAfterOutcome(CrashGuard.Permit permit);
}
