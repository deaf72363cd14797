package dev.troupe.cluster;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Worker;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** G11: the cluster's own threads outlive errors. */
class SurvivalTest {
    @AutoClose
    private final Nodes nodes = new Nodes();

    private final Worker.Desk desk = new Worker.Desk();

    /** The errors come from the log, which every one of those threads writes to when it is in trouble. */
    @Test
    void g11ShardsStillMoveAfterErrorsOnTheClustersThreads() {
        Nodes.Node first = nodes.join();
        first.cluster().entities("worker", Worker.Job.class, _ -> Props.of(desk::worker));
        Pid<Worker.Job> busy =
                first.cluster().entities("worker", Worker.Job.class).get("busy");
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.troupe.cluster");
        Set<String> struck = ConcurrentHashMap.newKeySet();
        var failing = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (!Thread.currentThread().getName().contains("main") && struck.add(event.getLoggerName())) {
                    throw new OutOfMemoryError("An injected fault");
                }
            }
        };
        Level before = logger.getLevel();
        logger.setLevel(Level.INFO);
        failing.start();
        logger.addAppender(failing);
        try {
            busy.tell(new Worker.Block());
            Nodes.Node second = nodes.join();
            second.cluster().entities("worker", Worker.Job.class, _ -> Props.of(desk::worker));
            var leaving = CompletableFuture.runAsync(first.cluster()::close);
            eventually().until(() -> struck.stream().anyMatch(name -> name.endsWith("Handoff")));
            desk.release.countDown();
            leaving.join();

            Nodes.awaitBalance("worker", second);
            assertThat(struck).anyMatch(name -> name.endsWith("Events"));
        } finally {
            logger.detachAppender(failing);
            logger.setLevel(before);
        }
    }

    @Test
    void g11ALinkThatLosesAPacketEndsItsIncarnationAndTheNodeGoesOn() {
        Nodes.Node host = nodes.join(nodes.url(), Nodes.ANY_PORT, builder -> builder.lease(Duration.ofSeconds(10)));
        Nodes.Node caller = nodes.join();
        host.cluster().entities("worker", Worker.Job.class, _ -> Props.of(desk::worker));
        Pid<Worker.Job> worker =
                caller.cluster().entities("worker", Worker.Job.class).get("1");
        worker.<String>ask(Worker.Where::new);
        long before = host.id();
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.troupe.cluster.remote");
        var failing = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                throw new OutOfMemoryError("An injected fault");
            }
        };
        Level level = logger.getLevel();
        logger.setLevel(Level.WARN);
        failing.start();
        logger.addAppender(failing);
        try { // the host logs that it cannot read this, half-way through the frame
            Pid<Unknown> stranger =
                    caller.cluster().entities("worker", Unknown.class).get("1");
            var failure = catchThrowableOfType(
                    AskException.class,
                    () -> stranger.<String>ask(reply -> new Unknown(1, reply), Duration.ofHours(1)));
            assertThat(failure.reason()).isEqualTo(AskException.Reason.UNREACHABLE);
        } finally {
            logger.detachAppender(failing);
            logger.setLevel(level);
        }

        eventually().until(() -> host.id() > before && host.cluster().isReady());
        Nodes.awaitBalance("worker", host);
        assertThat(worker.<String>ask(Worker.Where::new)).isEqualTo("n0");
    }

    private record Unknown(int number, Reply<String> reply) {}
}
