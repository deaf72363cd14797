package dev.troupe.testkit;

import static dev.troupe.testkit.Actors.STEPS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Store;
import dev.troupe.testkit.Actors.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;

/** The kit's waits, on entities and projections. */
class EntitiesTest {
    record Add(int amount, Reply<Void> done) {}

    private static final EntityType<Add> COUNTERS =
            EntityType.of("counter", Add.class, Integer.class, Integer.class, Counter::new);

    private static final class Counter implements DurableActor<Add, Integer, Integer> {
        @Override
        public Integer initial() {
            return 0;
        }

        @Override
        public Integer apply(Integer total, Integer amount) {
            return total + amount;
        }

        @Override
        public void receive(DurableContext<Add, Integer, Integer> ctx, Add add) {
            ctx.emit(add.amount());
            add.done().send(null);
        }
    }

    @TempDir
    Path directory;

    private Durable open(TestKit kit) {
        return Durable.open(kit.system(), Store.sqlite(directory.resolve("store.db")));
    }

    @ActorTest(manualClock = true)
    void expectStopPassesForAPassivatedEntityAndDoesNotStartIt(TestKit kit) {
        Pid<Add> counter = open(kit)
                .entities(COUNTERS.passivateAfter(Duration.ofSeconds(1)))
                .get("c");
        counter.call(done -> new Add(1, done));
        kit.advance(Duration.ofSeconds(5));

        assertThat(kit.expectStop(counter)).isEmpty();
        assertThat(kit.system().stats().actors()).isZero();
    }

    @ActorTest
    void expectStopLetsAnEntityPassivate(TestKit kit) {
        Pid<Step> entity = kit.system()
                .entities("idle", _ -> STEPS.passivateAfter(Duration.ofMillis(50)))
                .get("e");
        entity.tell(_ -> {});

        assertThat(kit.expectStop(entity)).isEmpty();
        assertThat(kit.system().stats().actors()).isZero();
    }

    @ActorTest
    void settleWaitsForProjectionsUnlessTheyAreStalled(TestKit kit) {
        Durable durable = open(kit);
        Pid<Add> counter = durable.entities(COUNTERS).get("c");
        var inMemory = new AtomicInteger();
        var onDisk = new AtomicInteger();
        durable.projectInMemory("memory", COUNTERS, Integer.class, added -> inMemory.addAndGet(added.event()));
        durable.projectOnDisk("disk", COUNTERS, Integer.class, added -> onDisk.addAndGet(added.event()));
        Projection broken = durable.projectOnDisk("broken", COUNTERS, Integer.class, _ -> {
            throw new IOException("no table");
        });

        for (int total = 1; total <= 10; total++) {
            counter.call(done -> new Add(1, done));
            kit.settle();

            assertThat(inMemory).hasValue(total);
            assertThat(onDisk).hasValue(total);
        }
        assertThat(broken.status().state()).isEqualTo(Projection.State.STALLED);
    }
}
