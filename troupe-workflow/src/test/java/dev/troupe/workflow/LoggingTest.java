package dev.troupe.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;

/** What runs write to the log. */
@Isolated("It changes a logger")
class LoggingTest extends WorkflowTestBase {
    /** W1. */
    @Test
    void aStuckRunIsLoggedHoweverManyOthersFail() {
        var logger = (Logger) LoggerFactory.getLogger("dev.troupe.workflow");
        var lines = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                effects.add(event.getFormattedMessage());
            }
        };
        lines.start();
        logger.addAppender(lines);
        logger.setAdditive(false);
        logger.setLevel(Level.WARN);
        try {
            Workflows<String, String> flows = register((flow, input) -> {
                flow.run(failing("pay").undo((_, _) -> Integer.parseInt(input)));
                return "";
            });
            IntStream.range(0, 12).forEach(i -> failureOf(flows.start("declined-" + i, "0")));

            awaitState(flows.start("broken", "no number"), RunState.STUCK);

            assertThat(effects).anyMatch(line -> line.startsWith("The run \"broken\" of flow is stuck"));
        } finally {
            logger.setLevel(null);
            logger.setAdditive(true);
            logger.detachAppender(lines);
        }
    }
}
