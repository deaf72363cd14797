package dev.troupe.workflow.step;

import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.spi.Address;

/** Marks the exceptions for a wrong use of the workflow API, which count as programming errors (W5). */
public sealed interface Misuse {
    /** Hears of each misuse on the thread whose outputs it holds. */
    interface Listener {
        /** Is called before the exception is thrown. It may throw something else in its place. */
        void misused(RuntimeException misuse);
    }

    /** A wrong argument. */
    final class OfArgument extends IllegalArgumentException implements Misuse {
        private OfArgument(String message) {
            super(message);
        }
    }

    /** A call at the wrong time, or on the wrong thread. */
    final class OfState extends IllegalStateException implements Misuse {
        private OfState(String message) {
            super(message);
        }
    }

    /** Returns the exception for a wrong argument. */
    static IllegalArgumentException argument(String message) {
        return reported(new OfArgument(message));
    }

    /** Returns the exception for an argument that a check has refused. */
    static IllegalArgumentException argument(IllegalArgumentException refusal) {
        var misuse = new OfArgument(String.valueOf(refusal.getMessage()));
        misuse.initCause(refusal.getCause());
        return reported(misuse);
    }

    /** Returns the exception for a call at the wrong time or on the wrong thread. */
    static IllegalStateException state(String message) {
        return reported(new OfState(message));
    }

    /** Returns a name, or throws unless it is text of 1 to 255 characters. */
    static String checkName(String name, String what) {
        try {
            return Address.check(name, what);
        } catch (IllegalArgumentException e) {
            throw argument(e);
        }
    }

    private static <X extends RuntimeException> X reported(X misuse) {
        if (ThreadContext.current().outputs() instanceof Listener listener) {
            listener.misused(misuse);
        }
        return misuse;
    }
}
