package dev.troupe.workflow;

/**
 * The message of the {@linkplain dev.troupe.DeadLetter dead letter} for a signal that a run accepted, and had not read
 * when it ended.
 *
 * @param workflow the workflow's name
 * @param run the run's id
 * @param name the signal's name
 * @param signalId the id that it was sent with, or one that Troupe made
 */
public record UnreadSignal(String workflow, String run, String name, String signalId) {}
