package dev.troupe.inspector.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.LocalActor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SystemWatcherTest {
    private final ActorSystem system = ActorSystem.create("shop");
    private final SystemRuntime systemRuntime = SystemRuntime.of(system);

    @AfterEach
    void close() {
        system.close();
    }

    private Pid<String> spawn() {
        return system.spawn(() -> (_, _) -> {});
    }

    private static Sample sample(Pid<?> actor, long nanos, int weight) {
        return new Sample((LocalActor<?>) actor, 0, String.class, null, null, 1_000_000_000, nanos, weight);
    }

    @Test
    void messagesAreObservedOnlyWhileSomebodyLooks() {
        try (var watch = new SystemWatcher(systemRuntime, false, Duration.ofMillis(500))) {
            watch.open();
            assertThat(systemRuntime.mailContext().observer()).isNull();

            await().until(() ->
                    watch.look() != null && systemRuntime.mailContext().observer() != null);

            await().until(() -> systemRuntime.mailContext().observer() == null);
        }
    }

    @Test
    void aWalkKeepsItsPlaceWhenTheActorsThatItStandsOnStop() {
        IntStream.range(0, 10_000).forEach(_ -> spawn());
        var seen = new ArrayList<LocalActor<?>>();

        Walk.everyActor(systemRuntime, (_, cell) -> {
            seen.add(cell);
            if (seen.size() > 4000 && seen.size() < 4200) {
                system.stop(cell).join();
            }
            return true;
        });

        assertThat(seen).hasSize(10_000).doesNotHaveDuplicates();
    }

    @Test
    void aBusyStreamDoesNotPushOutARareTurn() {
        var samples = new SampleBuffer();
        Sample rare = sample(spawn(), 1, 1);
        Sample frequent = sample(spawn(), 1, 500);

        samples.add(rare);
        assertThat(samples.completeSince(0)).isZero();
        IntStream.range(0, 3 * SampleBuffer.CAPACITY).forEach(_ -> samples.add(frequent));

        assertThat(samples.since(0)).hasSize(SampleBuffer.CAPACITY + 1).contains(rare);
        assertThat(samples.completeSince(0)).isEqualTo(frequent.endNanos());
    }

    @Test
    void percentilesCountEachSampleByItsWeight() {
        Pid<String> actor = spawn();

        assertThat(SampleBuffer.Percentiles.of(
                        List.of(sample(actor, 900, 1), sample(actor, 10, 980), sample(actor, 50, 19))))
                .isEqualTo(new SampleBuffer.Percentiles(10L, 50L));
        assertThat(SampleBuffer.Percentiles.of(List.of())).isEqualTo(new SampleBuffer.Percentiles(null, null));
    }

    @Test
    void anActorThatWasSampledByChanceIsNotCalledBusy() {
        Pid<String> hot = spawn();
        List<Sample> turns = Stream.concat(
                        Stream.of(sample(spawn(), 100, 5000)),
                        Collections.nCopies(20, sample(hot, 2500, 5000)).stream())
                .toList();

        assertThat(Activity.of(turns, List.of(), 0, 1_000_000_000))
                .containsExactly(new Activity((LocalActor<?>) hot, 100_000, 0.25));
    }
}
