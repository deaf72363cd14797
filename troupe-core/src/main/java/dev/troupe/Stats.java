package dev.troupe;

/**
 * A system's counters. They are exact when the system is at rest, and close while it runs.
 *
 * @param actors how many are alive
 * @param handled messages whose handler returned without stashing them
 * @param failed crashes
 * @param restarted restarts
 * @param deadLetters messages that were not handled
 * @param backlog messages that wait in mailboxes behind the ones being handled
 */
public record Stats(long actors, long handled, long failed, long restarted, long deadLetters, long backlog) {}
