/**
 * Messages that are sent within an application's JDBC transaction (D10).
 *
 * <p>{@link dev.troupe.durable.intake.Intake} finds the caller's transaction, and a {@link
 * dev.troupe.durable.intake.JoinedTransaction} writes each message to the intake table through the caller's connection.
 * {@code IntakeMover} moves the rows into mail once they are committed.
 */
@NullMarked
package dev.troupe.durable.intake;

import org.jspecify.annotations.NullMarked;
