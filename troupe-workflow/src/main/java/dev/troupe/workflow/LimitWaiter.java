package dev.troupe.workflow;

import java.time.Instant;
import java.util.Optional;

/**
 * A step or a call in a {@link Limiter}'s line.
 *
 * @param workflow empty for a call
 * @param run the run's id; empty for a call
 * @param since when it joined the line
 */
public record LimitWaiter(Optional<String> workflow, Optional<String> run, Optional<String> key, Instant since) {}
