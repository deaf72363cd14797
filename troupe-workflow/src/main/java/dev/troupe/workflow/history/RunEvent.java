package dev.troupe.workflow.history;

import dev.troupe.durable.DurablePid;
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
     * @param token what its keys begin with, so that a later run with the same id has others
     */
    record Started(
            long at,
            String token,
            byte[] input,
            String trace,
            @Nullable DurablePid<RunMessage> parent) implements RunEvent {}

    /** The method has called a step, whose first attempt may begin. */
    record Stepped(long at, String name, boolean undo) implements RunEvent {}

    /** The method has called a sleep. */
    record Slept(long at, String name, long due) implements RunEvent {}

    /** The method has called a wait for a signal. */
    record Awaited(long at, String name, long due) implements RunEvent {}

    /** The method has started a child. */
    record Spawned(long at, String name, DurablePid<RunMessage> child) implements RunEvent {}

    /** The method has taken the new side of a change. */
    record Marked(long at, String name) implements RunEvent {}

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

    /** A wait has taken the signal with this id, or has timed out if there is none. */
    record Received(long at, int call, @Nullable String signal) implements RunEvent {}

    /** An unfinished call is given up. If {@code unrun}, its open attempt is known not to have begun. */
    record Dropped(long at, int call, boolean unrun) implements RunEvent {}

    /** An operator has given up an undo. */
    record Skipped(long at, int call) implements RunEvent {}

    /** An abandoned attempt has ended after its undo began, so that undo is owed again. */
    record Reopened(long at, int call) implements RunEvent {}

    /** A signal has arrived. */
    record Signalled(long at, String id, String name, byte[] value) implements RunEvent {}

    /** The method does not match the record; or with no reason, it matches again. */
    record Diverged(long at, @Nullable String reason) implements RunEvent {}

    /** The run goes no further, and is to be undone. A child that had completed is open again. */
    record Aborted(long at, Outcome.Failure failure) implements RunEvent {}

    /** The run has completed, or has been undone. */
    record Ended(long at, byte @Nullable [] result) implements RunEvent {}
}
