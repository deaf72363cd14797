package dev.troupe.workflow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A run, as far as it is stored.
 *
 * @param workflow its workflow's name
 * @param id its id
 * @param state where it stands
 * @param startedAt when it started
 * @param endedAt when it ended
 * @param failure why it is or was undone
 * @param stuck where and why it is {@link RunState#STUCK}
 * @param steps what the method has called, in order, since its last {@code continueAs}
 * @param unreadSignals the names of the signals that no wait has taken, oldest first
 * @param traceId the trace in which it started (<a href="{@docRoot}/index.html#G9">G9</a>)
 */
public record RunStatus(
        String workflow,
        String id,
        RunState state,
        Instant startedAt,
        Optional<Instant> endedAt,
        Optional<String> failure,
        Optional<String> stuck,
        List<StepStatus> steps,
        List<String> unreadSignals,
        String traceId) {}
