package dev.troupe.workflow.replay;

import dev.troupe.durable.EntityType;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.step.StepPlan;
import dev.troupe.workflow.step.Values;

/** A call that the method has made, with the code and the classes that the history cannot hold. */
public sealed interface Call {
    /** Returns what was called. */
    Kind kind();

    /** Returns the name that it was given. */
    String name();

    /** A step. */
    record Work(StepPlan<?> plan) implements Call {
        @Override
        public Kind kind() {
            return Kind.STEP;
        }

        @Override
        public String name() {
            return plan.name();
        }
    }

    /**
     * A sleep or a timer.
     *
     * @param micros its length, or if it is {@code absolute}, its end
     */
    record Sleep(String name, long micros, boolean absolute) implements Call {
        @Override
        public Kind kind() {
            return Kind.SLEEP;
        }

        /** Returns when it ends, if it begins now. */
        public long due(long now) {
            return absolute ? micros : now + micros;
        }
    }

    /**
     * A wait for a signal.
     *
     * @param micros its timeout, or {@link History#NEVER}
     */
    record Listen(String name, long micros, Values<?> signals) implements Call {
        @Override
        public Kind kind() {
            return Kind.SIGNAL;
        }

        /** Returns when it times out, if it begins now. */
        public long due(long now) {
            return micros == History.NEVER ? History.NEVER : now + micros;
        }
    }

    /** A child. Its input is kept only if the call is not recorded yet. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Child(String name, EntityType<RunMessage> type, byte[] input, Values<?> results) implements Call {
        @Override
        public Kind kind() {
            return Kind.CHILD;
        }
    }

    /** The marker of a {@code changed} guard, or if it is {@code optional}, of a retired one. */
    record Marker(String name, boolean optional) implements Call {
        @Override
        public Kind kind() {
            return Kind.CHANGE;
        }
    }
}
