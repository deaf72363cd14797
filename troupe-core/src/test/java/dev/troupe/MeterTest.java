package dev.troupe;

import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.metrics.ActorType;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.trace.Trace;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MeterTest extends WithSystem {
    private static final class Other extends Step.Runner {}

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();
    private final LongAdder samples = new LongAdder();
    private final LongAdder weights = new LongAdder();
    private final Meter meter = Meter.of(SystemRuntime.of(system).mailContext());
    private final Meter.Listener listener = new Meter.Listener() {
        @Override
        public void ran(ActorType type, Envelope envelope, long nanos, int weight) {
            samples.increment();
            weights.add(weight);
        }

        @Override
        public void crashed(ActorType type, LocalActor<?> actor, Throwable cause, Trace trace) {
            heard.add("crashed " + type);
        }

        @Override
        public void restarted(ActorType type, LocalActor<?> actor) {
            heard.add("restarted " + type);
        }

        @Override
        public void deadLetter(ActorType type, DeadLetter letter) {
            heard.add(letter.reason() + " " + type);
        }
    };

    @BeforeEach
    void listen() {
        meter.add(listener);
    }

    private long handled(Class<?> type) {
        return meter.types().stream()
                .filter(known -> known.name().equals(type.getName()))
                .mapToLong(ActorType::handled)
                .sum();
    }

    @Test
    void countsEachTypeExactlyAndTimesAFewTurnsThatStandForTheRest() {
        Function<Boolean, Pid<Step>> fromOneFactory =
                other -> system.spawn(() -> other ? new Other() : new Step.Runner());
        Pid<Step> first = fromOneFactory.apply(false);
        Pid<Step> second = fromOneFactory.apply(true);
        Step forward = _ -> second.tell(Step.NOTHING);
        for (int i = 0; i < 300_000; i++) {
            first.tell(i % 3 == 0 ? forward : Step.NOTHING);
        }
        system.close();

        assertThat(handled(Step.Runner.class)).isEqualTo(300_000);
        assertThat(handled(Other.class)).isEqualTo(100_000);
        assertThat(weights.sum()).isBetween(samples.sum() + 1, 400_000L);
    }

    @Test
    void aStashedMessageCountsOnceAndACrashNotAtAll() {
        Function<Boolean, Pid<Step>> fromOneFactory =
                other -> system.spawn(() -> other ? new Other() : new Step.Runner());
        Pid<Step> actor = fromOneFactory.apply(false);
        actor.tell(new Step.StashOnce(Step.NOTHING));
        actor.tell(new Step.Crash());
        actor.tell(Context::unstashAll);
        sync(actor);
        sync(fromOneFactory.apply(true));
        done(system.stop(actor));
        actor.tell(Step.NOTHING);
        system.close();

        String type = Step.Runner.class.getName();
        assertThat(handled(Step.Runner.class)).isEqualTo(3);
        assertThat(heard).containsExactly("crashed " + type, "CRASHED " + type, "restarted " + type, "STOPPED " + type);
    }

    @Test
    void aSampledWaitKeepsTheTraceAndCoversTheTimeInTheMailbox() throws InterruptedException {
        var waits = new ConcurrentLinkedQueue<List<Object>>();
        meter.add(new Meter.Listener() {
            @Override
            public void waited(ActorType type, Envelope envelope, long nanos, int weight) {
                waits.add(List.of(envelope.payload(), nanos));
            }
        });
        Pid<Step> actor = spawn("actor");
        Gate gate = hold(actor);
        String trace = "0af7651916cd43dd8448eb211c80319c";
        Step step = ctx -> heard.add(ctx.traceId());
        Thread.ofVirtual() // a thread's first message is always sampled
                .start(() -> system.traced(trace, () -> actor.tell(step)))
                .join();
        long queued = System.nanoTime();
        sync(spawn("meanwhile"));
        long atLeast = System.nanoTime() - queued;
        gate.open();
        sync(actor);

        assertThat(heard).containsExactly(trace);
        assertThat(waits)
                .filteredOn(wait -> wait.getFirst().equals(step))
                .singleElement()
                .satisfies(wait -> assertThat((long) wait.getLast()).isGreaterThanOrEqualTo(atLeast));
    }

    @Test
    void typesPastTheLimitShareOneName() {
        for (int i = 0; i < Meter.MOST_TYPES + 50; i++) {
            sync(system.entities("type" + i, _ -> Step.PROPS).get("id"));
        }
        assertThat(meter.types()).hasSize(Meter.MOST_TYPES + 1);
        assertThat(meter.types().getFirst().name()).isEqualTo("type0");
        assertThat(meter.types().getLast().name()).isEqualTo(Meter.OTHER);
        eventually(() -> meter.types().getLast().handled() == 50);
    }

    @Test
    void itIsOffWithoutAListener() {
        meter.remove(listener);
        sync(spawn("actor"));

        assertThat(SystemRuntime.of(system).mailContext().observer()).isNull();
        assertThat(meter.types()).isEmpty();
    }
}
