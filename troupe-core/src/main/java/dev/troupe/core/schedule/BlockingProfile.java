package dev.troupe.core.schedule;

/**
 * What the scheduler has learned about the actors of one factory. The fields are hints, read and written without
 * synchronization: a stale value costs time and nothing else.
 */
public final class BlockingProfile {
    private static final int QUICK_RUNS_TO_FORGET = 256;

    private int wariness;

    /** Whether a turn tends to go on working after a tell, so that the receiver should not wait for its end. */
    boolean lingers;

    /** Whether the last task that ran without a place took so long that making way after a few turns is wasted. */
    boolean blocksForLong;

    /** Starts with no suspicion. */
    public BlockingProfile() {}

    /** Returns whether a turn is likely to block, so that its worker should hand on its place first. */
    boolean blocks() {
        return wariness > 0;
    }

    void sawBlocking() {
        if (wariness != QUICK_RUNS_TO_FORGET) {
            wariness = QUICK_RUNS_TO_FORGET;
        }
    }

    void sawQuickRun() {
        wariness--;
    }
}
