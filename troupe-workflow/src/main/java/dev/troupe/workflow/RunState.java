package dev.troupe.workflow;

/** Where a run stands. */
public enum RunState {
    /** A step is running, or is in line to run. */
    RUNNING,
    /** It waits for a time, a signal, a retry or a child, and holds no thread (W4). */
    WAITING,
    /** It failed or was cancelled, and its steps are settling or being undone (W1). */
    COMPENSATING,
    /** An undo keeps failing (W1), or the method does not match the record (W3). It tries again by itself. */
    STUCK,
    /** It has a result. */
    COMPLETED,
    /** It failed, and its steps are undone. */
    FAILED,
    /** It was cancelled, and its steps are undone. */
    CANCELLED;

    /** Returns whether it is one of the last three. */
    public boolean isEnded() {
        return this == COMPLETED || this == FAILED || this == CANCELLED;
    }
}
