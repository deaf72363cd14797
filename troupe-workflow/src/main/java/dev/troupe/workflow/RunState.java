package dev.troupe.workflow;

/** Where a run stands. */
public enum RunState {
    /** A step is running, or is in line to run. */
    RUNNING,
    /**
     * It waits for a time, a signal, a retry or a child, and holds no thread
     * (<a href="{@docRoot}/index.html#W4">W4</a>).
     */
    WAITING,
    /**
     * It failed or was cancelled, and its steps are settling or being undone
     * (<a href="{@docRoot}/index.html#W1">W1</a>).
     */
    COMPENSATING,
    /**
     *  It needs attention, and {@link RunStatus#stuck} says why: the method has a bug
     *  (<a href="{@docRoot}/index.html#W5">W5</a>) or does not match the record
     *  (<a href="{@docRoot}/index.html#W3">W3</a>), an undo keeps failing (<a href="{@docRoot}/index.html#W1">W1</a>),
     *  or a step is paused.
     */
    STUCK,
    /** It has a result. */
    COMPLETED,
    /** It failed, and its steps are undone. */
    FAILED,
    /** It was cancelled, and its steps are undone. */
    CANCELLED;

    /** Returns whether it is {@link #COMPLETED}, {@link #FAILED} or {@link #CANCELLED}. */
    public boolean isEnded() {
        return this == COMPLETED || this == FAILED || this == CANCELLED;
    }
}
