package dev.troupe.workflow.history;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.StepStatus;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The history of one call that the method has made. Only {@link History} changes it. */
public final class Entry {
    private static final int ATTEMPTS_SHOWN = 20;

    /** How far its undo has come. */
    public enum Undo {
        NOT_BEGUN,
        RUNNING,
        /** It has failed, or has to run once more. */
        OWED,
        DONE,
        SKIPPED
    }

    record Span(boolean undo, long from, long to, @Nullable String error) {}

    private final int index;
    private final Kind kind;
    private final String name;

    final long startedAt;
    final List<Span> spans = new ArrayList<>(0);

    State state;
    Undo undo = Undo.NOT_BEGUN;
    boolean undoable;
    boolean undoAgain;
    boolean optional; // a marker that the method may pass over
    boolean inLine;
    boolean paused; // its next attempt waits for an operator
    boolean resumed;
    long firstOffset;
    int limitJoins; // how often it has joined the line of a limit by a stored message

    @Nullable
    String awaitedLimit;

    @Nullable
    String offeredLimit;

    int attempts;
    int undoAttempts;
    int failures; // of the step, and from its first attempt on, of the undo
    long due = History.NEVER;
    long endedAt = History.NEVER;
    long readyAt = History.NEVER;
    byte @Nullable [] result;

    @Nullable
    Fault fault;

    /** Why the run is stuck at this step or its undo. */
    @Nullable
    Fault obstacle;

    @Nullable
    DurablePid<RunMessage> child;

    Entry(int index, Kind kind, String name, long startedAt, State state) {
        this.index = index;
        this.kind = kind;
        this.name = name;
        this.startedAt = startedAt;
        this.state = state;
    }

    /** Returns its position among the calls. */
    public int index() {
        return index;
    }

    /** Returns what was called. */
    public Kind kind() {
        return kind;
    }

    /** Returns its name. */
    public String name() {
        return name;
    }

    /** Returns where it stands, apart from its undo. */
    public State state() {
        return state;
    }

    /** Returns how far its undo has come. */
    public Undo undo() {
        return undo;
    }

    /** Returns whether the step had an undo when it was called. */
    public boolean isUndoable() {
        return undoable;
    }

    /** Returns whether it is a marker that the method need not ask about. */
    public boolean isOptional() {
        return optional;
    }

    /** Returns whether its open attempt waits in line, and so has not begun. */
    public boolean isInLine() {
        return inLine;
    }

    /** Returns the name of the limit in whose line its open attempt waits, if it does. */
    public @Nullable String awaitedLimit() {
        return awaitedLimit;
    }

    /** Returns the name of the limit that has offered its open attempt a permit, if one has. */
    public @Nullable String offeredLimit() {
        return offeredLimit;
    }

    /** Returns whether the attempt before the open one was cut short, and so may be what killed the process. */
    public boolean isResumed() {
        return resumed;
    }

    /** Returns the offset of the first value that its last attempt has published, or 0. */
    public long firstOffset() {
        return firstOffset;
    }

    /** Returns whether only an operator starts its next attempt. */
    public boolean isPaused() {
        return paused;
    }

    /** Returns whether it is a sleep, a timer or a wait for a signal. */
    public boolean isWait() {
        return kind == Kind.SLEEP || kind == Kind.SIGNAL;
    }

    /** Returns when it ended. For a timer that is the time that it was set for, however late it was noticed. */
    public long readyAt() {
        return readyAt;
    }

    /** Returns whether it has not ended. */
    public boolean isOpen() {
        return state == State.RUNNING || state == State.WAITING;
    }

    /** Returns whether an attempt of a step or its undo is recorded as open. */
    public boolean isAttempting() {
        return kind == Kind.STEP && (state == State.RUNNING || undo == Undo.RUNNING);
    }

    /** Returns how many attempts of the step and its undo may have begun. */
    public int attempts() {
        return attempts + undoAttempts;
    }

    /** Returns how many attempts have failed: of the undo once that has begun, and of the step before. */
    public int failures() {
        return failures;
    }

    /** Returns when its wait ends or its next attempt begins, or {@link History#NEVER}. */
    public long due() {
        return due;
    }

    /** Returns when it ended. */
    public long endedAt() {
        return endedAt;
    }

    /** Returns its encoded result or signal. */
    public byte @Nullable [] result() {
        return result;
    }

    /** Returns why its last attempt failed. */
    public @Nullable Fault fault() {
        return fault;
    }

    /** Returns the address of a child. */
    public @Nullable DurablePid<RunMessage> child() {
        return child;
    }

    private void beginSpan(long at, boolean ofUndo) {
        endSpan(at, -1, "It was cut short by a crash, a shutdown or a move to another node");
        if (spans.size() == ATTEMPTS_SHOWN) {
            spans.removeFirst();
        }
        spans.add(new Span(ofUndo, at, History.NEVER, null));
    }

    /** Ends the open attempt, if there is one. Unless it is negative, {@code took} leaves out its time in line. */
    private void endSpan(long at, long took, @Nullable String error) {
        if (!spans.isEmpty() && spans.getLast().to() == History.NEVER) {
            Span open = spans.removeLast();
            spans.add(new Span(open.undo(), took < 0 ? open.from() : Math.max(open.from(), at - took), at, error));
        }
    }

    /** Moves the start of the open attempt to when it left the line. */
    private void restartSpan(long at) {
        spans.add(new Span(spans.removeLast().undo(), at, History.NEVER, null));
    }

    private void forgetLastAttempt() {
        spans.removeLast();
        attempts--;
    }

    // ---- Transitions, one for each event about a call

    void begin(long at, boolean ofUndo) {
        if (inLine) {
            inLine = false;
            restartSpan(at);
            return;
        }
        resumed = isAttempting();
        offeredLimit = null;
        beginSpan(at, ofUndo);
        paused = false;
        if (ofUndo) {
            failures = undoAttempts++ == 0 ? 0 : failures;
            undo = Undo.RUNNING;
            undoAgain = false;
        } else {
            attempts++;
            state = State.RUNNING;
            obstacle = null;
        }
    }

    void awaitLimit(String limit) {
        awaitedLimit = limit;
        limitJoins++;
    }

    void defer(String limit) {
        awaitedLimit = limit;
        inLine = true;
    }

    void offer() {
        offeredLimit = awaitedLimit;
        awaitedLimit = null;
    }

    void succeed(RunEvent.Done done) {
        endSpan(done.at(), done.took(), null);
        if (undo == Undo.RUNNING) {
            undo = undoAgain ? Undo.OWED : Undo.DONE;
            obstacle = null;
        } else {
            result = done.result();
            close(done.at(), State.COMPLETED);
        }
    }

    void fail(RunEvent.Failed failed) {
        boolean ofUndo = undo == Undo.RUNNING;
        failures++;
        awaitRetry(failed.at(), failed.took(), failed.fault(), failed.retryAt(), ofUndo);
        if (!ofUndo && failed.retryAt() == History.NEVER) {
            close(failed.at(), State.FAILED);
        }
    }

    void postpone(RunEvent.Postponed postponed) {
        awaitRetry(postponed.at(), postponed.took(), postponed.fault(), postponed.retryAt(), postponed.stuck());
        paused = postponed.retryAt() == History.NEVER;
        failures = paused ? 0 : failures;
    }

    private void awaitRetry(long at, long took, Fault cause, long retryAt, boolean stuck) {
        endSpan(at, took, cause.describe());
        due = retryAt;
        obstacle = stuck ? cause : null;
        if (undo == Undo.RUNNING) {
            undo = Undo.OWED;
        } else {
            fault = cause;
            state = State.WAITING;
        }
    }

    void drop(RunEvent.Dropped dropped) {
        if (dropped.unrun()) {
            forgetLastAttempt();
        }
        endSpan(dropped.at(), -1, "Its outcome is unknown");
        clearHolds();
        close(dropped.at(), State.CANCELLED);
    }

    void skipUndo(long at) {
        endSpan(at, -1, "It was skipped");
        clearHolds();
        undo = Undo.SKIPPED;
    }

    private void clearHolds() {
        awaitedLimit = null;
        inLine = false;
        paused = false;
        obstacle = null;
    }

    void close(long at, State end) {
        state = end;
        endedAt = at;
        readyAt = Math.min(readyAt, at);
    }

    StepStatus status(String key) {
        State shown = switch (undo) {
            case NOT_BEGUN -> state;
            case RUNNING, OWED -> State.UNDOING;
            case DONE -> State.UNDONE;
            case SKIPPED -> State.UNDO_SKIPPED;
        };
        List<StepStatus.Attempt> shownAttempts = spans.stream()
                .map(span -> new StepStatus.Attempt(
                        span.undo(),
                        Micros.instant(span.from()),
                        Micros.optional(span.to()),
                        Optional.ofNullable(span.error())))
                .toList();
        return new StepStatus(
                name,
                kind,
                shown,
                key,
                Micros.instant(startedAt),
                Micros.optional(endedAt),
                Micros.optional(due),
                attempts,
                shownAttempts,
                Optional.ofNullable(child).map(DurablePid::type));
    }
}
