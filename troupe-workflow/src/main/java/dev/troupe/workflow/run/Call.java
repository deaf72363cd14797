package dev.troupe.workflow.run;

import dev.troupe.durable.EntityType;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.history.RunMessage;
import org.jspecify.annotations.Nullable;

/** What the method has asked for, with the code and the classes that the record cannot hold. */
sealed interface Call permits StepPlan, Call.Pause, Call.Child, Call.Change {
    Kind kind();

    String name();

    /** A sleep, or a wait for one of these signals. */
    record Pause(String name, long micros, @Nullable Values<?> signals) implements Call {
        @Override
        public Kind kind() {
            return signals == null ? Kind.SLEEP : Kind.SIGNAL;
        }
    }

    /** Its input is kept only if the call is not recorded yet. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Child(String name, EntityType<RunMessage> type, byte[] input, Values<?> results) implements Call {
        @Override
        public Kind kind() {
            return Kind.CHILD;
        }
    }

    record Change(String name) implements Call {
        @Override
        public Kind kind() {
            return Kind.CHANGE;
        }
    }
}
