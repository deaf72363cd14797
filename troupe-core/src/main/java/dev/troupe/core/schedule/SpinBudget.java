package dev.troupe.core.schedule;

/**
 * How long a worker that has run dry spins before it parks. Spinning for as long as a park and an unpark cost pays only
 * if work then comes, and otherwise takes a core from whoever would send it. So the long spin is used while it mostly
 * succeeds, and is tried now and then. Only the one searching worker calls this.
 */
final class SpinBudget {
    private static final long SHORT_NANOS = 4_000; // enough for a spinning asker
    private static final long LONG_NANOS = 16_000; // about a park and an unpark
    private static final int MOST_CREDIT = 16; // so two failures end the long spin, however well it went before
    private static final int COST_OF_A_FAILURE = 8; // so the long spin stays only if 8 in 9 succeed
    private static final int FAILURES_BETWEEN_TRIES = 32; // so tries add about a tenth to the short spins

    private int credit;
    private int shortFailures;

    /** With no core to spare, a worker that is in the middle of a turn may be waiting for the spinner's. */
    long nanos(boolean coreToSpare) {
        return coreToSpare && (credit > 0 || shortFailures >= FAILURES_BETWEEN_TRIES) ? LONG_NANOS : SHORT_NANOS;
    }

    void foundAfter(long nanos) {
        if (nanos >= SHORT_NANOS && nanos < LONG_NANOS && credit < MOST_CREDIT) {
            credit++;
        }
    }

    void gaveUpAfter(long nanos) {
        if (nanos < LONG_NANOS) {
            shortFailures = Math.min(shortFailures + 1, FAILURES_BETWEEN_TRIES);
        } else {
            shortFailures = 0;
            credit = Math.max(0, credit - COST_OF_A_FAILURE);
        }
    }
}
