package dev.troupe.workflow.history;

import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a run's actor takes. Each request may be repeated with no second effect. Nodes of different releases exchange these, and those with no reply but {@link Report} are stored, so change them only as stored records may change. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface RunMessage {
    /** The answer to a request. */
    enum Answer {
        YES,
        NO,
        /** The input or the signal is not the one that the run has or waits for. */
        MISFIT,
        /** The run is past a limit. */
        FULL
    }

    /** Starts the run. From a parent or another durable turn it is stored, and has no reply. */
    record Start(
            byte[] input,
            @Nullable DurablePid<RunMessage> parent,
            @Nullable Reply<Answer> reply) implements RunMessage {}

    /** Is answered when the run has ended, or at once with nothing if it is unknown. */
    record Await(Reply<Optional<Outcome>> reply) implements RunMessage {}

    /** Brings a signal. */
    record Signal(String id, String name, byte[] value, Reply<Answer> reply) implements RunMessage {}

    /** Cancels the run. */
    record Cancel(Reply<Answer> reply) implements RunMessage {}

    /** Has a stuck run try again. */
    record Retry(Reply<Answer> reply) implements RunMessage {}

    /** Gives up a stuck undo. */
    record Skip(String step, Reply<Answer> reply) implements RunMessage {}

    /** Deletes the run if it had ended by this time. */
    record Purge(long endedBy, Reply<Answer> reply) implements RunMessage {}

    /** The run's one timer. */
    record Wake() implements RunMessage {}

    /**
     * An attempt is over. One that is reported as cancelled has not begun.
     *
     * @param attempt its number among all attempts of the step and its undo
     * @param took microseconds
     * @param retryAfter microseconds, or {@link History#NEVER}
     */
    record Report(String key, int attempt, long took, Outcome outcome, long retryAfter) implements RunMessage {}

    /** An attempt that was abandoned, or left behind by a move, has ended, and may only now have had its effect. */
    record Straggled(String key) implements RunMessage {}

    /** The child that has this key as its id has ended. */
    record ChildEnded(String key, Outcome outcome) implements RunMessage {}

    /** What a parent tells its child. */
    enum Order implements RunMessage {
        /** Be cancelled, unless you have ended. */
        STOP,
        /** Undo your steps, though you have completed. */
        REVERT,
        /** Be deleted. */
        EXPIRE
    }
}
