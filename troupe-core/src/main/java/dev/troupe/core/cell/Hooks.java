package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.DeadLetter;
import dev.troupe.Decision;
import dev.troupe.Failure;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the code of an actor that is no handler, each piece in a turn of its own, and contains what it throws. Turn
 * owner only. It keeps no state, so that an actor can start without {@link Extras}.
 */
final class Hooks {
    private Hooks() {}

    /** Makes an instance and runs its {@code started}. */
    static <T> void start(Cell<T> cell, @Nullable Trace trace, ThreadContext context) {
        var hook = Signal.of(cell, trace);
        boolean reused = false;
        try {
            context.beginHook(hook);
            reused = !makeInstance(cell);
            if (reused) {
                throw new IllegalStateException("The factory of " + cell.path() + " returned the same object twice."
                        + " It must make a new one each time, as in Counter::new.");
            }
            Objects.requireNonNull(cell.instance).started(new ActorContext<>(cell, null));
            if (cell.settings().idleNanos() > 0) {
                cell.lifecycle().startIdleTimer();
            }
        } catch (Throwable e) {
            context.holdOutputs(null);
            crashed(cell, hook, e, true);
            if (reused) {
                cell.requestStop(true); // the supervisor hears of it, but cannot restart an actor that is closed
            }
        } finally {
            context.end();
        }
    }

    /** Gives the cell a new instance. Returns false if the factory made no new one. */
    private static <T> boolean makeInstance(Cell<T> cell) {
        Actor<T> made = Objects.requireNonNull(cell.factory.get(), "The factory returned null");
        Extras<T> extras = cell.extrasIfAny();
        FactoryProfile profile = cell.family.tree.profile(cell.factory);
        if (!profile.isNew(made, extras == null ? null : extras.lifecycle.lastInstance())) {
            return false;
        }
        cell.instance = made;
        cell.behavior = made;
        return true;
    }

    /** Runs the instance's {@code stopped}, if there is an instance, and leaves the cell without one. */
    static <T> void stop(Cell<T> cell, @Nullable Trace trace, ThreadContext context) {
        var hook = Signal.of(cell, trace);
        context.beginHook(hook);
        cell.lifecycle().reclaimInstance();
        Actor<T> instance = cell.instance;
        try {
            if (instance != null) {
                cell.family.tree.profile(cell.factory).forget(instance);
                instance.stopped(new ActorContext<>(cell, null));
            }
        } catch (Throwable e) {
            context.holdOutputs(null);
            cell.family.tree.crashed(cell, e, hook.trace(cell.mailContext()));
        } finally {
            cell.instance = null;
            cell.behavior = null;
            context.end();
        }
    }

    /** Hands a crash to the supervisor and makes a dead letter of its message, waiting for memory if need be (G11). */
    static void crashed(Cell<?> cell, Envelope envelope, Throwable cause, boolean atStart) {
        if (cause instanceof OutOfMemoryError) {
            SoftInstance.takeFrom(cell);
        }
        for (boolean noted = false; ; ) {
            try {
                if (!noted) {
                    cell.extras().forget(envelope);
                    cell.lifecycle().crashed(cause, envelope.trace(cell.mailContext()), atStart);
                    noted = true;
                }
                if (cause instanceof VirtualMachineError) {
                    cell.mailContext().startPendingActivations();
                }
                envelope.discard(cell, DeadLetter.Reason.CRASHED, cause);
                return;
            } catch (OutOfMemoryError _) {
                SoftInstance.takeFrom(cell);
                MemoryReserve.awaitMemory();
            }
        }
    }

    /** Returns the supervisor's decision, which is to stop if it fails to make one. */
    static Decision decide(Cell<?> cell, Failure failure, Trace trace, ThreadContext context) {
        context.beginHook(Signal.of(cell, trace));
        try {
            return Objects.requireNonNull(cell.settings().supervisor().decide(failure), "The supervisor returned null");
        } catch (OutOfMemoryError e) {
            throw e; // it is no fault of the supervisor's, which is asked again
        } catch (Throwable e) {
            cell.family.tree.logFailure("The supervisor of " + cell.path() + " failed, so the actor stops", e);
            return Decision.stop();
        } finally {
            context.end();
        }
    }
}
