package dev.troupe.durable.projection;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.commit.Lease;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.sql.Database;
import java.util.function.BooleanSupplier;

/**
 * What projections need from the node that they run on.
 *
 * @param references reads the addresses inside events
 * @param started the start gate: no projector is called while it is false, unless a caller waits for that projection. It is polled, and never turns false again.
 * @param closing true once the node takes up no new work
 * @param closed true once the store refuses all calls
 */
public record ProjectionContext(
        SystemRuntime systemRuntime,
        Database database,
        Lease lease,
        Committer committer,
        References references,
        MemoryBudget budget,
        Intake intake,
        BooleanSupplier started,
        BooleanSupplier closing,
        BooleanSupplier closed) {

    MailContext mailContext() {
        return systemRuntime.mailContext();
    }

    Scheduler scheduler() {
        return mailContext().scheduler();
    }

    long nanoTime() {
        return scheduler().timeouts().nanoTime();
    }

    boolean isClosing() {
        return closing.getAsBoolean();
    }

    boolean isClosed() {
        return closed.getAsBoolean();
    }
}
