package dev.troupe.core.spi.mail;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * Sees what happens in a system, on the thread where it happens. Its methods must be quick. A system
 * with no observer pays one null check per message.
 */
public interface Observer {
    /** A user's message is about to be delivered. The observer may still replace the envelope's trace. */
    default void sending(Target<?> target, Envelope envelope, ThreadContext context) {}

    /** An actor's turn is about to answer an ask with this value. */
    default void answering(LocalActor<?> actor, Object value) {}

    /** A handler is about to get the envelope's message. What the turn sends takes the envelope's trace. */
    default void turnStarting(Envelope envelope, ThreadContext context) {}

    /** That handler has returned or thrown. */
    default void turnEnded(Envelope envelope, ThreadContext context, @Nullable Throwable crash) {}

    /**
     * This thread is about to run an actor's code that is no handler: its factory, a hook, its supervisor or piped
     * work.
     *
     * @param trace what that code continues, if anything
     * @return what to run on this thread afterwards
     */
    default Runnable entering(Target<?> actor, @Nullable Trace trace) {
        return () -> {};
    }

    /** A trace is about to be made on this thread. Returns the one to use, or null for a random one. */
    default @Nullable Trace startTrace() {
        return null;
    }

    /** An actor's handler, hook or factory threw, or its child escalated. */
    default void crashed(LocalActor<?> actor, Throwable cause, Trace trace) {}

    /** An actor is about to get a new instance after a crash. */
    default void restarted(LocalActor<?> actor) {}

    /** A message was not handled. */
    default void deadLetter(DeadLetter letter) {}
}
