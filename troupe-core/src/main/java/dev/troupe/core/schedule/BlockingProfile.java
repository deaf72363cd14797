package dev.troupe.core.schedule;

/**
 * What the scheduler has learned about the actors of one factory. The fields are hints, read and written without
 * synchronization: a stale value costs time and nothing else.
 */
public final class BlockingProfile {
    private static final int QUICK_RUNS_TO_FORGET = 256;

    private int quickRunsLeft;

    /** Whether a turn tends to go on working after a tell, so that the receiver should not wait for its end. */
    boolean worksAfterTell;

    /** Whether the last task that ran without a place took so long that it should get more turns in a row. */
    boolean blocksForLong;

    /** Starts by assuming that turns do not block. */
    public BlockingProfile() {}

    /** Returns whether a turn is likely to block, so that its worker should hand on its place first. */
    boolean blocks() {
        return quickRunsLeft > 0;
    }

    void sawBlocking() {
        if (quickRunsLeft != QUICK_RUNS_TO_FORGET) {
            quickRunsLeft = QUICK_RUNS_TO_FORGET;
        }
    }

    void sawQuickRun() {
        quickRunsLeft--;
    }
}
