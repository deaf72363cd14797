package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.troupe.Context;
import dev.troupe.Pid;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class ActorLogContextTest extends Observed {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    private final ActorLogContext context = ActorLogContext.attach(system);

    private static String keysIn(Pid<Job> actor) {
        return in(
                actor,
                _ -> new TreeSet<>(Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.<String, String>of())
                                .keySet())
                        .toString());
    }

    @Test
    void logLinesFromHandlersHooksAndPipesNameTheActorAndTheTrace() {
        var lines = new ConcurrentHashMap<String, Map<String, String>>();
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                lines.put(event.getMessage(), event.getMDCPropertyMap());
            }
        };
        appender.start();
        var log = (Logger) LoggerFactory.getLogger(getClass());
        log.setLevel(Level.INFO);
        log.addAppender(appender);

        Pid<Job> worker = system.traced(
                TRACE,
                () -> system.spawn("worker", () -> new Worker() {
                    @Override
                    public void started(Context<Job> ctx) {
                        log.info("started");
                    }

                    @Override
                    public void stopped(Context<Job> ctx) {
                        log.info("stopped");
                    }
                }));
        system.traced(
                TRACE,
                () -> worker.tell(ctx -> {
                    log.info("handler");
                    ctx.pipe(
                            "work",
                            () -> {
                                log.info("pipe");
                                return "done";
                            },
                            (_, _) -> Context::stop);
                }));

        eventually(() -> assertThat(lines).containsKey("stopped"));
        for (String line : List.of("started", "handler", "pipe")) {
            assertThat(lines.get(line)).as(line).isEqualTo(Map.of("actor", "/user/worker", "traceId", TRACE));
        }
        assertThat(lines.get("stopped")).containsEntry("actor", "/user/worker");
    }

    @Test
    void nothingOfOneTurnReachesTheNextEvenAfterACrash() {
        Pid<Job> worker = system.spawn("worker", Worker::new);
        for (int i = 0; i < 100; i++) {
            worker.tell(_ -> MDC.put("customer", "c-17"));
            assertThat(keysIn(worker)).isEqualTo("[actor, traceId]");
        }
        worker.tell(ctx -> {
            MDC.put("customer", "c-17");
            new Crash().run(ctx);
        });
        assertThat(keysIn(worker)).isEqualTo("[actor, traceId]");

        context.close();
        assertThat(keysIn(worker)).isEqualTo("[]");
    }

    @Test
    void theLoggedIdIsTheSpansWhenTracingIsAttachedAfterwards() {
        var recorded = new Recorded(Sampler.alwaysOn());
        ActorTracing.attach(system, recorded.sdk);

        String logged = in(system.spawn(Worker::new), _ -> MDC.get("traceId"));
        assertThat(recorded.span("Worker Call").getTraceId()).isEqualTo(logged);
    }
}
