package dev.troupe.workflow.step;

import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.workflow.Workflows;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the problems of one workflow's runs, at a limited rate. Any thread may call it. */
public final class RunLog {
    private static final Logger log = LoggerFactory.getLogger(Workflows.class);

    private final String workflow;
    private final LogLimit problems;
    private final LogLimit stuckRuns; // failed attempts are everyday events, and must not crowd these out

    RunLog(String workflow, Clock clock) {
        this.workflow = workflow;
        problems = new LogLimit(log, "problems of " + workflow, clock);
        stuckRuns = new LogLimit(log, "stuck runs of " + workflow, clock);
    }

    /** Logs a sentence that begins with "The run ... of ...". */
    public void warn(String run, String what, @Nullable Throwable cause) {
        warn(problems, run, what, cause);
    }

    /** Logs that a run needs an operator. */
    public void stuck(String run, @Nullable String reason, @Nullable Throwable cause) {
        warn(stuckRuns, run, "is stuck. " + reason, cause);
    }

    private void warn(LogLimit limit, String run, String what, @Nullable Throwable cause) {
        if (limit.allows()) {
            try {
                log.warn("The run {} of {} {}", Paths.quote(run), workflow, what, cause);
            } catch (RuntimeException | Error _) { // printing an exception calls its methods, which are user code
                log.warn("The run {} of {} {}", Paths.quote(run), workflow, what);
            }
        }
    }
}
