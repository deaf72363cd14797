package dev.troupe.workflow;

import java.time.Instant;

/**
 * A run in a list.
 *
 * @param id its id
 * @param state where it stands
 * @param startedAt when it started
 * @param changedAt when it entered that state
 */
public record RunSummary(String id, RunState state, Instant startedAt, Instant changedAt) {}
