package dev.troupe.workflow.limit;

/**
 * A row of a limit's line. The workflow and the run are empty for a thread that waits in {@code Limiter.call}.
 *
 * @param position rises with each arrival
 * @param key empty if it has none
 * @param since microseconds since the epoch
 */
public record Waiter(String ticket, long position, String key, String workflow, String run, long since) {
    boolean isCall() {
        return workflow.isEmpty();
    }
}
