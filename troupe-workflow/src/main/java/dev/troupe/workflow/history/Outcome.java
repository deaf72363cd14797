package dev.troupe.workflow.history;

import org.jspecify.annotations.Nullable;

/** How a run or an attempt ended. */
public sealed interface Outcome {
    /** With an encoded result. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Value(byte @Nullable [] bytes) implements Outcome {}

    /** Without one. */
    record Failure(Fault fault, boolean cancelled) implements Outcome {}
}
