package dev.troupe.core.cell;

import dev.troupe.Actor;
import dev.troupe.Decision;
import dev.troupe.Failure;
import dev.troupe.core.mailbox.Signal;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.trace.Trace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the code of an actor that is no handler, each piece in a turn of its own, and contains what it throws. Turn owner
 * only. It keeps no state, so that an actor can start without {@link Extras}.
 */
final class Hooks {
    private Hooks() {}

    /** Makes an instance and runs its {@code started}. */
    static <T> void start(Cell<T> cell, @Nullable Trace trace, ThreadContext context) {
        var hook = new Signal(cell, trace);
        boolean hopeless = false;
        context.beginHook(hook);
        try {
            Actor<T> made = Objects.requireNonNull(cell.factory.get(), "The factory returned null");
            Extras<T> extras = cell.extrasIfAny();
            FactoryProfile kind = cell.family.tree.kind(cell.factory);
            hopeless = !kind.isNew(made, extras == null ? null : extras.lifecycle.lastInstance());
            if (hopeless) {
                throw new IllegalStateException("The factory of " + cell.path() + " returned the same object twice."
                        + " It must make a new one each time, as in Counter::new.");
            }
            cell.instance = made;
            cell.behavior = made;
            made.started(new ActorContext<>(cell, null));
            if (cell.settings().idleNanos() > 0) {
                cell.lifecycle().watchIdleness();
            }
        } catch (Throwable e) {
            context.holdOutputs(null);
            cell.lifecycle().crashed(e, hook.trace(cell.mailContext()), true);
            if (hopeless) {
                cell.requestStop(true); // the supervisor hears of it, but cannot restart an actor that is closed
            }
        } finally {
            context.end();
        }
    }

    /** Runs an instance's {@code stopped}, and leaves the cell without one. */
    static <T> void stop(Cell<T> cell, Actor<T> instance, @Nullable Trace trace, ThreadContext context) {
        var hook = new Signal(cell, trace);
        context.beginHook(hook);
        try {
            instance.stopped(new ActorContext<>(cell, null));
        } catch (Throwable e) {
            context.holdOutputs(null);
            cell.family.tree.crashed(cell, e, hook.trace(cell.mailContext()));
        } finally {
            context.end();
        }
        cell.family.tree.kind(cell.factory).forget(instance);
        cell.instance = null;
        cell.behavior = null;
    }

    /** Returns the supervisor's decision, which is to stop if it fails to make one. */
    static Decision decide(Cell<?> cell, Failure failure, Trace trace, ThreadContext context) {
        context.beginHook(new Signal(cell, trace));
        try {
            return Objects.requireNonNull(cell.settings().supervisor().decide(failure), "The supervisor returned null");
        } catch (Throwable e) {
            cell.family.tree.logFailure("The supervisor of " + cell.path() + " failed, so the actor stops", e);
            return Decision.stop();
        } finally {
            context.end();
        }
    }
}
