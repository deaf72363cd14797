package dev.troupe;

import java.time.Duration;
import java.util.Objects;

/**
 * A {@link Supervisor}'s answer to a crash. Whatever it is, the message that caused the crash is a dead letter
 * (<a href="{@docRoot}/index.html#G3">G3</a>).
 *
 * @param action what happens to the actor
 * @param delay the wait before a restart, during which mail queues
 * @param siblingsToo whether the actor's siblings restart or stop with it
 */
public record Decision(Action action, Duration delay, boolean siblingsToo) {
    /** What happens to the actor. */
    public enum Action {
        /** See {@link Decision#resume}. */
        RESUME,
        /** See {@link Decision#restart()}. */
        RESTART,
        /** See {@link Decision#stop}. */
        STOP,
        /** See {@link Decision#escalate}. */
        ESCALATE
    }

    /** Refuses a negative delay. */
    public Decision {
        Objects.requireNonNull(action, "The action is null");
        if (delay.isNegative()) {
            throw new IllegalArgumentException("A restart delay must not be negative, but got " + delay);
        }
    }

    /**
     * Keeps the instance and its state, and goes on to the next message. An actor that failed to start stops instead.
     */
    public static Decision resume() {
        return new Decision(Action.RESUME, Duration.ZERO, false);
    }

    /** Replaces the instance with a new one from the factory. The address, the mailbox and the stash stay. */
    public static Decision restart() {
        return restart(Duration.ZERO);
    }

    /** Ends the instance now, and makes the new one after a delay. */
    public static Decision restart(Duration delay) {
        return new Decision(Action.RESTART, delay, false);
    }

    /** Stops the actor. Its watchers get the cause. */
    public static Decision stop() {
        return new Decision(Action.STOP, Duration.ZERO, false);
    }

    /** Stops the actor and crashes its parent, if it has one, with the same cause. */
    public static Decision escalate() {
        return new Decision(Action.ESCALATE, Duration.ZERO, false);
    }

    /** Applies a restart or a stop to the actor's siblings as well. */
    public Decision allForOne() {
        return new Decision(action, delay, true);
    }
}
