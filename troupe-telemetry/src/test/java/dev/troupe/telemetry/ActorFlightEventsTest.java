package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ActorFlightEventsTest extends Observed {
    private record Nap() implements Job {
        @Override
        public void run(Context<Job> ctx) throws InterruptedException {
            Thread.sleep(30);
        }
    }

    private static RecordedEvent only(List<RecordedEvent> events, String name) {
        List<RecordedEvent> found = events.stream()
                .filter(event -> event.getEventType().getName().equals("dev.troupe." + name))
                .toList();
        assertThat(found).as(name).hasSize(1);
        return found.getFirst();
    }

    @Test
    void aRecordingThatStartsLaterGetsEveryKindOfEvent(@TempDir Path directory) throws IOException {
        ActorFlightEvents.attach(system);
        Pid<Job> worker = system.spawn("worker", Worker::new);
        Path file = directory.resolve("shop.jfr");
        try (var recording = new Recording()) {
            recording.start();
            worker.tell(new Nap());
            worker.tell(new Crash());
            in(worker, _ -> "restarted");
            List.of(
                            new MeterEvent.Commit(3, 200, 1000),
                            new MeterEvent.ShardMove("orders", 7),
                            new MeterEvent.RunOutcome("checkout", "failed"))
                    .forEach(Meter.of(SystemRuntime.of(system).mailContext())::report);
            recording.stop();
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(events)
                .filteredOn(event -> event.getEventType().getName().equals("dev.troupe.Turn"))
                .allSatisfy(turn -> assertThat(turn.getDuration()).isGreaterThan(Duration.ofMillis(9)))
                .anySatisfy(turn -> {
                    assertThat(turn.getClass("message").getName()).isEqualTo(Nap.class.getName());
                    assertThat(turn.getString("path")).isEqualTo("/user/worker");
                    assertThat(turn.getString("system")).isEqualTo("shop");
                });
        assertThat(only(events, "Crash").getClass("cause").getName()).isEqualTo(IllegalStateException.class.getName());
        assertThat(only(events, "Restart").getString("type")).isEqualTo(Worker.class.getName());
        assertThat(only(events, "DeadLetter").getString("traceId"))
                .isEqualTo(only(events, "Crash").getString("traceId"));
        assertThat(only(events, "Commit").getDuration("latency")).hasNanos(1000);
        assertThat(only(events, "ShardMove").getInt("shard")).isEqualTo(7);
        assertThat(only(events, "RunOutcome").getString("outcome")).isEqualTo("failed");
    }

    @Test
    void theSystemIsWatchedOnlyWhileARecordingRuns() {
        var mailContext = SystemRuntime.of(system).mailContext();
        try (var recording = new Recording()) {
            recording.start();
            ActorFlightEvents.attach(system);
            assertThat(mailContext.observer()).isNotNull();
        }
        assertThat(mailContext.observer()).isNull();

        system.close();
        try (var recording = new Recording()) {
            recording.start();
            assertThat(mailContext.observer()).isNull();
        }
    }
}
