package dev.troupe.inspector.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.log.Redacted;
import dev.troupe.core.spi.mail.LocalActor;
import java.lang.ref.WeakReference;
import java.time.Duration;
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

    /** Large enough to matter, and so is its text. */
    @SuppressWarnings("ArrayRecordComponent")
    record Upload(byte[] content) {
        @Override
        public String toString() {
            return "x".repeat(content.length);
        }
    }

    static final class Rejected extends RuntimeException {
        final transient Upload upload;

        Rejected(Upload upload) {
            super(upload.toString());
            this.upload = upload;
        }
    }

    private static WeakReference<Upload> upload(Pid<Upload> actor) {
        var upload = new Upload(new byte[1 << 20]);
        actor.tell(upload);
        return new WeakReference<>(upload);
    }

    /** D9 */
    @Test
    void aRecordingWithContentsKeepsOnlyTheStartOfAMessagesText() {
        try (var watch = new SystemWatcher(systemRuntime, true)) {
            watch.open();
            Recording recording = watch.look();
            WeakReference<Upload> upload = upload(system.spawn(() -> (_, _) -> {}));

            await().until(() -> {
                System.gc();
                return upload.refersTo(null);
            });
            assertThat(recording.turns().map(turn -> turn.message().get())).containsExactly("x".repeat(300) + "…");
        }
    }

    /** D9 */
    @Test
    void theCrashLogKeepsNeitherAnExceptionsFieldsNorItsWholeText() {
        var log = new CrashLog();
        var upload = new Upload(new byte[1 << 20]);
        var weak = new WeakReference<>(upload);
        log.crashed(
                (LocalActor<?>) spawn(),
                new Rejected(upload),
                systemRuntime.mailContext().newTrace());
        upload = null;

        await().until(() -> {
            System.gc();
            return weak.refersTo(null);
        });
        CrashLog.Crash crash = log.latest().getFirst();
        assertThat(Redacted.stackTrace(crash.cause())).startsWith(Rejected.class.getName());
        assertThat(crash.cause().getMessage()).startsWith("xxx").hasSizeLessThan(3000);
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
                        Collections.nCopies(30, sample(hot, 2500, 5000)).stream())
                .toList();

        Pid<String> even = spawn();
        List<Sample> oneHeavy = Stream.concat(
                        Stream.of(sample(even, 1, 1900)), Collections.nCopies(50, sample(even, 1, 1)).stream())
                .toList();

        assertThat(Activity.of(oneHeavy, List.of(), 0, 1_000_000_000)).isEmpty();
        assertThat(Activity.of(turns, List.of(), 0, 1_000_000_000))
                .containsExactly(new Activity((LocalActor<?>) hot, 150_000, 0.375));
    }

    @Test
    void aFewLightSamplesAmongHeavyOnesMakeNoActorTheBusiestUnlessItIsSlow() {
        Pid<String> busy = spawn();
        Pid<String> slow = spawn();
        List<Sample> turns = Stream.of(
                        Collections.nCopies(100, sample(busy, 100, 200)),
                        Collections.nCopies(30, sample(spawn(), 100, 1)),
                        Collections.nCopies(10, sample(slow, 50_000_000, 1)))
                .flatMap(List::stream)
                .toList();

        assertThat(Activity.of(turns, List.of(), 0, 1_000_000_000))
                .<Object>map(Activity::actor)
                .containsExactlyInAnyOrder(busy, slow);
    }
}
