package dev.troupe.workflow.limit;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.sql.Row;
import dev.troupe.workflow.history.Micros;
import java.util.concurrent.FutureTask;

/** By how many microseconds the clock of a shared database is ahead of this node's: at least, and at most. */
record ClockOffset(long least, long most) {
    private static final long RESOLUTION_MICROS = 1000;

    /** Measures it, on a thread that is no actor's. It blocks on the store. */
    static ClockOffset of(DurableExtension node) {
        if (!node.database().isShared()) {
            return new ClockOffset(0, 0);
        }
        MailContext system = node.mailContext();
        var measuring = new FutureTask<>(() -> measure(node));
        Thread waiter = Thread.currentThread();
        system.fork(() -> {
            measuring.run();
            system.unpark(waiter);
        });
        var _ = system.await(
                "the database's clock", Target.nanos(system.limits().ask(), "timeout"), measuring::isDone);
        return switch (measuring.state()) {
            case SUCCESS -> measuring.resultNow();
            case FAILED -> throw new StoreException("Could not read the database's clock", measuring.exceptionNow());
            case RUNNING, CANCELLED -> throw new StoreException("The database did not tell its time");
        };
    }

    private static ClockOffset measure(DurableExtension node) {
        var clock = node.mailContext().scheduler().clock();
        return node.database().reading(session -> {
            long before = Micros.of(clock.now());
            long database = session.select("SELECT {now} * 1000", Row::number).getFirst();
            return new ClockOffset(
                    database - RESOLUTION_MICROS - Micros.of(clock.now()), database + RESOLUTION_MICROS - before);
        });
    }
}
