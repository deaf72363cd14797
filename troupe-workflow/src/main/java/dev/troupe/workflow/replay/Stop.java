package dev.troupe.workflow.replay;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the method has stopped. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public sealed interface Stop {
    /** It waits for the call at this position. */
    record Waits(int call) implements Stop {}

    /**
     * It waits for the first of several calls.
     *
     * @param choice how many calls of {@code first} came before this one
     */
    record WaitsForFirst(int choice, List<Integer> calls) implements Stop {}

    /** It has returned. */
    record Returned(byte @Nullable [] result) implements Stop {}

    /** It has called {@code continueAs}. */
    record Continues(byte[] input) implements Stop {}

    /** It has thrown an exception that fails the run. */
    record Threw(Throwable thrown) implements Stop {}

    /** It has a bug (W5), or does not match the history (W3). */
    record Stuck(String reason, @Nullable Throwable bug) implements Stop {}
}
