package dev.troupe.workflow.history;

import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.StepStatus;
import dev.troupe.workflow.StepStatus.Kind;
import dev.troupe.workflow.StepStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of one of the method's calls. Only {@link History} changes it. */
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

    private record Span(
            boolean undo, long from, long to, @Nullable String error) {}

    private final int index;
    private final Kind kind;
    private final String name;
    private final long startedAt;
    private final List<Span> spans = new ArrayList<>(0);

    State state;
    Undo undo = Undo.NOT_BEGUN;
    boolean undoable;
    boolean undoAgain;
    int attempts;
    int undoAttempts;
    int failures; // of the step, and from its first attempt on, of the undo
    long due = History.NEVER;
    long endedAt = History.NEVER;
    byte @Nullable [] result;

    @Nullable
    Fault fault;

    @Nullable
    Fault undoFault;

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

    void beginSpan(long at, boolean ofUndo) {
        endSpan(at, -1, "It was cut short by a crash, a shutdown or a move to another node");
        if (spans.size() == ATTEMPTS_SHOWN) {
            spans.removeFirst();
        }
        spans.add(new Span(ofUndo, at, History.NEVER, null));
    }

    /** Ends the open attempt, if there is one. Unless it is negative, {@code took} leaves out its time in line. */
    void endSpan(long at, long took, @Nullable String error) {
        if (!spans.isEmpty() && spans.getLast().to() == History.NEVER) {
            Span open = spans.removeLast();
            spans.add(new Span(open.undo(), took < 0 ? open.from() : Math.max(open.from(), at - took), at, error));
        }
    }

    void forgetLastAttempt() {
        spans.removeLast();
        attempts--;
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
