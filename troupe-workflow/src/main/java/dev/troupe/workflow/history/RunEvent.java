package dev.troupe.workflow.history;

import dev.troupe.durable.DurablePid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run's stored events. Times are microseconds since the epoch, and a {@code call} is a position among the method's
 * calls, counted from 0. The names of these records and of their fields are the stored format.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface RunEvent {
    /** Returns when it happened. */
    long at();

    /**
     * The run exists.
     *
     * @param token the start of its step keys; it is random, so a later run with the same id has other keys
     * @param scoped false in the runs that 0.1.0 started, and in their children; see {@link RunKeys}
     */
    record Started(
            long at,
            String token,
            byte[] input,
            String trace,
            @Nullable DurablePid<RunMessage> parent,
            boolean scoped) implements RunEvent {}

    /** The run was started with options. Its {@code deadline} is {@link History#NEVER} if it has none. */
    record Configured(long at, long deadline, List<RunTag> tags) implements RunEvent {}

    /** The method has called {@code continueAs}. The calls so far are forgotten, and it starts again with this input. */
    record Continued(long at, String token, byte[] input, boolean scoped) implements RunEvent {}

    /** The method has called a step, whose first attempt may begin. */
    record Stepped(long at, String name, boolean undo) implements RunEvent {}

    /** The method has called a sleep. */
    record Slept(long at, String name, long due) implements RunEvent {}

    /** The method has called a wait for a signal. */
    record Awaited(long at, String name, long due) implements RunEvent {}

    /** The method has started a child. */
    record Spawned(long at, String name, DurablePid<RunMessage> child) implements RunEvent {}

    /** The method has taken the new branch of a change. Code that does not ask about this marker does not match. */
    record Branched(long at, String name) implements RunEvent {}

    /** A marker that later code may pass over. {@code retired} writes these, as {@code changed} did in 0.1.0. */
    record Marked(long at, String name) implements RunEvent {}

    /** The method's next unanswered call of {@code first} returns this call. */
    record Chose(long at, int call) implements RunEvent {}

    /** The open attempt has not begun, and waits in line. {@link Began} ends that wait. */
    record Queued(long at, int call) implements RunEvent {}

    /** The attempt that was just {@link Queued} has a row in the line of this limit, under a new ticket. */
    record Limited(long at, int call, String limit) implements RunEvent {}

    /** The open attempt has not begun: it asked this limit for a permit, and was given a row in the line. */
    record Deferred(long at, int call, String limit) implements RunEvent {}

    /** The attempt's turn in its limit's line has come. It is still in line, for a place on its node. */
    record Offered(long at, int call) implements RunEvent {}

    /** Another attempt of a step, or one of its undo, may begin. One that was open was cut short. */
    record Began(long at, int call, boolean undo) implements RunEvent {}

    /** An attempt, a child or a sleep has ended well, after {@code took} microseconds of work, or -1. */
    record Done(long at, int call, long took, byte @Nullable [] result) implements RunEvent {}

    /**
     * An attempt or a child has failed.
     *
     * @param retryAt {@link History#NEVER} if it was the last
     */
    record Failed(long at, int call, long took, Fault fault, long retryAt) implements RunEvent {}

    /**
     * An attempt has failed in a way that does not fail its step, and does not count towards its retries.
     *
     * @param retryAt {@link History#NEVER} if only an operator starts the next attempt
     * @param stuck whether the run needs an operator's attention
     */
    record Postponed(long at, int call, long took, Fault fault, long retryAt, boolean stuck) implements RunEvent {}

    /** A wait has taken the signal with this id, or has timed out if there is none. */
    record Received(long at, int call, @Nullable String signal) implements RunEvent {}

    /** An unfinished call is given up. If {@code unrun}, its open attempt is known not to have begun. */
    record Dropped(long at, int call, boolean unrun) implements RunEvent {}

    /** An operator has given up an undo. */
    record Skipped(long at, int call) implements RunEvent {}

    /** An abandoned attempt has ended after its undo began, so that undo is owed again. */
    record Reopened(long at, int call) implements RunEvent {}

    /**
     * Values have been added to the run's stream, up to this offset.
     *
     * @param call the step that published them, or -1
     * @param mark null unless the method published them
     */
    record Published(
            long at, long offset, int call, @Nullable PublishMark mark) implements RunEvent {}

    /** What a step's last attempt published has been withdrawn, by an item of the stream at this offset. */
    record Withdrew(long at, long offset, int call) implements RunEvent {}

    /** The run has its first transactional step, and so rows in a database of the application's. */
    record Transacted(long at) implements RunEvent {}

    /** A signal has arrived. */
    record Signalled(long at, String id, String name, byte[] value) implements RunEvent {}

    /** The method has a bug or does not match the history. With no reason, it works again. */
    record Diverged(long at, @Nullable String reason) implements RunEvent {}

    /** The run goes no further, and is to be undone. A child that had completed is open again. */
    record Aborted(long at, Outcome.Failure failure) implements RunEvent {}

    /** Stands for all the events about calls, after a {@link Compaction}. {@link CallPacking} has the format. */
    record Packed(long at, byte[] calls, List<DurablePid<RunMessage>> children) implements RunEvent {}

    /** Stands for {@link Started}, {@link Packed} and {@link Ended} together, without their field names. */
    record Bundled(long at, byte[] data) implements RunEvent {}

    /** Stands for signals that have been read, after a {@link Compaction}. */
    record SignalIds(long at, List<String> ids) implements RunEvent {}

    /** The run has completed, or has been undone. */
    record Ended(long at, byte @Nullable [] result) implements RunEvent {}
}
