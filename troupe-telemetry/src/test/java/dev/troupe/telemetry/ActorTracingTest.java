package dev.troupe.telemetry;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Topic;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** G9, with spans. */
class ActorTracingTest extends Observed {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    private record Do(Job job) implements Job {
        @Override
        public void run(Context<Job> ctx) throws Exception {
            job.run(ctx);
        }
    }

    private final Recorded recorded = new Recorded(Sampler.alwaysOn());
    private final ActorTracing tracing = ActorTracing.attach(system, recorded.sdk);
    private final Pid<Job> worker = system.spawn("worker", Worker::new);
    private final Pid<Job> order =
            system.entities("shop.orders", _ -> Props.of(Worker::new)).get("o-1");

    @Test
    void aTurnContinuesItsCallersSpanThroughTellsAsksAndTheHandlersOwnSpans() {
        String trace = recorded.inSpan(
                "request", () -> worker.tell(new Do(_ -> recorded.inSpan("check", () -> in(order, Context::traceId)))));

        recorded.assertLineage("request", "Worker Do", "check", "shop.orders Call");
        SpanData turn = recorded.span("shop.orders Call");
        assertThat(turn.getTraceId())
                .isEqualTo(trace)
                .isEqualTo(system.traced(trace, () -> in(order, Context::traceId)));
        assertThat(turn.getKind()).isEqualTo(SpanKind.CONSUMER);
        assertThat(turn.getAttributes().get(stringKey("troupe.actor.path"))).isEqualTo("/user/shop.orders/o-1");
        assertThat(turn.getAttributes().get(stringKey("troupe.actor.type"))).isEqualTo("shop.orders");
        assertThat(turn.getAttributes().get(stringKey("troupe.message.type"))).isEqualTo(Call.class.getName());
    }

    @Test
    void aTimerContinuesTheTurnThatSetIt() {
        recorded.inSpan(
                "request", () -> worker.tell(new Do(ctx -> ctx.after("later", Duration.ofMillis(1), new Nothing()))));

        recorded.assertLineage("request", "Worker Do", "Worker Nothing");
    }

    @Test
    void eachTickOfAPeriodicTimerIsATraceOfItsOwn() {
        recorded.inSpan("request", () -> worker.tell(ctx -> ctx.every("tick", Duration.ofMillis(1), new Nothing())));

        eventually(() -> assertThat(recorded.named("Worker Nothing")).hasSizeGreaterThan(2));
        assertThat(recorded.named("Worker Nothing"))
                .noneMatch(tick -> tick.getParentSpanContext().isValid());
    }

    @Test
    void pipedWorkAndItsOutcomeContinueTheTurn() {
        recorded.inSpan(
                "request",
                () -> worker.tell(new Do(
                        ctx -> ctx.pipe("fetch", () -> recorded.inSpan("fetch", () -> {}), (_, _) -> new Nothing()))));

        recorded.assertLineage("request", "Worker Do", "fetch");
        recorded.assertLineage("request", "Worker Do", "Worker Nothing");
    }

    @Test
    void aChildsHookContinuesTheTurnThatSpawnedIt() {
        recorded.inSpan(
                "request",
                () -> worker.tell(new Do(ctx -> ctx.spawn(() -> new Worker() {
                    @Override
                    public void started(Context<Job> own) {
                        recorded.inSpan("connect", () -> {});
                    }
                }))));

        recorded.assertLineage("request", "Worker Do", "connect");
    }

    @Test
    void allSubscribersOfATopicShareOneTraceWithOrWithoutACaller() {
        Topic<Job> topic = system.topic("news", Job.class);
        topic.subscribe(worker);
        topic.subscribe(order);
        recorded.inSpan("request", () -> topic.publish(new Nothing()));
        topic.publish(new Do(_ -> {}));

        recorded.assertLineage("request", "Worker Nothing");
        recorded.assertLineage("request", "shop.orders Nothing");
        recorded.assertLineage("send", "Worker Do");
        assertThat(recorded.span("shop.orders Do").getTraceId())
                .isEqualTo(recorded.span("Worker Do").getTraceId());
    }

    @Test
    void withNoCallerTheTurnIsTheRootAndGivesTroupeItsId() {
        String id = in(worker, Context::traceId);

        recorded.assertLineage("Worker Call");
        assertThat(recorded.span("Worker Call").getTraceId()).isEqualTo(id);
    }

    @Test
    void aSuppliedHeaderOrIdWinsOverTheCurrentSpan() {
        recorded.inSpan("unrelated", () -> {
            system.traced("00-" + TRACE + "-b7ad6b7169203331-01", () -> worker.tell(new Nothing()));
            system.traced(TRACE, () -> order.tell(new Nothing()));
        });

        assertThat(recorded.span("Worker Nothing").getTraceId()).isEqualTo(TRACE);
        assertThat(recorded.span("Worker Nothing").getParentSpanId()).isEqualTo("b7ad6b7169203331");
        assertThat(recorded.span("shop.orders Nothing").getTraceId()).isEqualTo(TRACE);
    }

    @Test
    void theSamplerDecidesAtEveryKindOfEntry() {
        tracing.close();
        var none = new Recorded(Sampler.alwaysOff());
        ActorTracing.attach(system, none.sdk);
        none.inSpan("request", () -> in(worker, _ -> in(order, Context::traceId)));
        in(order, Context::traceId);
        assertThat(system.traced(TRACE, () -> in(worker, Context::traceId))).isEqualTo(TRACE);
        system.traced("00-" + TRACE + "-b7ad6b7169203331-01", () -> worker.tell(new Nothing()));
        system.close();

        assertThat(none.exporter.getFinishedSpanItems())
                .extracting(SpanData::getName)
                .containsExactly("Worker Nothing");
        assertThat(recorded.exporter.getFinishedSpanItems()).isEmpty();
    }

    @Test
    void aCrashMarksItsSpanEvenIfTheExceptionCannotBePrinted() {
        worker.tell(new Crash());
        order.tell(new Crash(new UnsupportedOperationException() {
            @Override
            public String getMessage() {
                throw new IllegalStateException("no message");
            }
        }));

        SpanData crashed = recorded.span("Worker Crash");
        assertThat(crashed.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
        assertThat(crashed.getEvents()).singleElement().satisfies(event -> {
            assertThat(event.getAttributes().get(stringKey("exception.stacktrace")))
                    .startsWith("java.lang.IllegalStateException\n\tat ");
            assertThat(event.getAttributes().toString()).doesNotContain("a planned crash");
        });
        assertThat(recorded.span("shop.orders Crash").getStatus().getStatusCode())
                .isEqualTo(StatusCode.ERROR);
        assertThat(in(order, Context::traceId)).hasSize(32);
    }

    @Test
    void withNoSdkTraceIdsStillFollowAndNoSpanIsLeftCurrent() {
        recorded.inSpan("request", () -> in(worker, Context::traceId));
        tracing.close();
        ActorTracing.attach(system, OpenTelemetry.noop());

        assertThat(in(worker, _ -> Span.current().getSpanContext().getSpanId())).isEqualTo("0".repeat(16));
        assertThat(in(worker, ctx -> ctx.traceId() + in(order, Context::traceId)))
                .matches("(.{32})\\1");
    }
}
