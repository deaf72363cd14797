package dev.troupe.workflow.history;

import dev.troupe.Reply;
import dev.troupe.durable.DurablePid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a run's actor. Each request may be repeated with no second effect. They are stored, and nodes of
 * different releases exchange them, so change them only as stored records may change.
 *
 * <p>A request whose reply is null was sent from a durable turn or within an application's transaction. If the run refuses
 * it, it becomes a stored dead letter.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface RunMessage {
    /** The answer to a request. */
    enum Answer {
        YES,
        NO,
        /** The input or the signal is not the one that the run has or waits for, or a child was to be deleted. */
        MISFIT,
        /** The run is past a limit. */
        FULL
    }

    /**
     * What a run is started with, apart from its input.
     *
     * @param timeLimit microseconds from its start to its deadline, or {@link History#NEVER}
     */
    record Options(long timeLimit, List<RunTag> tags) {}

    /** Starts the run. */
    record Start(
            byte[] input,
            @Nullable DurablePid<RunMessage> parent,
            @Nullable Options options,
            @Nullable Reply<Answer> reply)
            implements RunMessage {}

    /** Is answered when the run has ended, or has nothing to do for a while. */
    record Await(Reply<Standing> reply) implements RunMessage {}

    /**
     * The answer to {@link Await}.
     *
     * @param outcome null if the run is open or unknown
     * @param lastSeq the number of its last event, or 0 if it is unknown
     */
    record Standing(@Nullable Outcome outcome, long lastSeq) {}

    /** Publishes a value from the attempt with this key and number. */
    record Publish(String key, int attempt, Publication value, Reply<Answer> reply) implements RunMessage {}

    /** Brings a signal. */
    record Signal(
            String id, String name, byte[] value, @Nullable Reply<Answer> reply) implements RunMessage {}

    /** Cancels the run. */
    record Cancel(@Nullable Reply<Answer> reply) implements RunMessage {}

    /** Has a stuck run try again. */
    record Retry(Reply<Answer> reply) implements RunMessage {}

    /** Gives up a stuck undo. */
    record Skip(String step, Reply<Answer> reply) implements RunMessage {}

    /** Deletes the run and its children, if it had ended by this time. */
    record Purge(long endedBy, Reply<Answer> reply) implements RunMessage {}

    /** The run's one timer. */
    record Wake() implements RunMessage {}

    /** The attempt that waits in line under this key may begin. The answer is whether the run took the place. */
    record Admit(String key, Reply<Answer> reply) implements RunMessage {}

    /** A limit has reserved a permit for this ticket. The answer is whether an attempt will claim it. */
    record Offer(String limit, String ticket, Reply<Answer> reply) implements RunMessage {}

    /** The run could not be given an {@link Offer}, and its ticket has been taken out of the line. */
    record Missed(String limit, String ticket) implements RunMessage {}

    /** Is answered with {@code YES} if the run is open, {@code NO} if it has ended, and {@code MISFIT} if it is unknown. */
    record Look(Reply<Answer> reply) implements RunMessage {}

    /**
     * An attempt is over. It is the outcome of piped work, so it is never stored.
     *
     * @param attempt its number among all attempts of the step and its undo
     * @param took microseconds
     */
    record Report(String key, int attempt, long took, Ending ending) implements RunMessage {}

    /** How an attempt ended. A {@code retryAfter} is in microseconds, or {@link History#NEVER}. */
    sealed interface Ending {
        /** It returned. */
        record Succeeded(byte @Nullable [] result) implements Ending {}

        /** It threw or timed out. */
        record Threw(Fault fault, long retryAfter) implements Ending {}

        /** It did not succeed, but that must not fail the step. See {@link RunEvent.Postponed}. */
        record Held(Fault fault, long retryAfter) implements Ending {}

        /** It did not begin, since too many others are running. */
        record NoRoom() implements Ending {}

        /** It did not begin, since this limit has put it in line. */
        record InLine(String limit) implements Ending {}

        /** It did not begin, since it was cancelled or its node began to close while it asked for a permit. */
        record NoPermit() implements Ending {}
    }

    /** An attempt that was abandoned, or left behind by a move, has ended, and may only now have had its effect. */
    record Straggled(String key) implements RunMessage {}

    /** The child that has this key as its id has ended. */
    record ChildEnded(String key, Outcome outcome) implements RunMessage {}

    /** The child that has this key as its id was deleted, though its parent did not ask for that. */
    record ChildDeleted(String key) implements RunMessage {}

    /** What a parent tells its child, or a schedule its run. */
    enum Order implements RunMessage {
        /** Be cancelled, unless you have ended. */
        STOP,
        /** Be cancelled, unless you have ended, since the schedule's next time has come. */
        PREEMPT,
        /** Undo your steps, though you have completed. */
        REVERT,
        /** Be deleted. */
        EXPIRE
    }
}
