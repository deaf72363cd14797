package dev.troupe.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Overflow;
import dev.troupe.Pid;
import dev.troupe.Props;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ActorMetricsTest extends Observed {
    private static final String WORKER = "type=" + Worker.class.getName();

    private final Scrape scrape = new Scrape();
    private final ActorMetrics metrics = ActorMetrics.attach(system, scrape.registry);

    @Test
    void handledMessagesAreCountedExactlyByTypeUnderLoad() {
        Pid<Job> worker = system.spawn(Worker::new);
        Entities<Job> orders = system.entities("orders", _ -> Props.of(Worker::new));
        IntStream.range(0, 200_000)
                .parallel()
                .forEach(i -> (i % 4 == 0 ? orders.get("o-" + i % 1000) : worker).tell(new Nothing()));
        system.close();

        assertThat(scrape.sum("troupe_messages_handled_total", "system=shop", WORKER))
                .isEqualTo(150_000);
        assertThat(scrape.sum("troupe_messages_handled_total", "type=orders")).isEqualTo(50_000);
        assertThat(scrape.sum("troupe_turn_duration_seconds_count", WORKER)).isBetween(1.0, 150_000.0);
        assertThat(scrape.registry.scrape()).doesNotContain("o-4");
    }

    @Test
    void aSampleCountsForTheMessagesThatItStandsFor() throws InterruptedException {
        Pid<Job> worker = system.spawn(Worker::new);
        Thread.ofPlatform()
                .start(() -> {
                    for (int i = 0; i < 2000; i++) {
                        worker.tell(new Nothing());
                        for (long sent = System.nanoTime(); System.nanoTime() - sent < 100_000; ) {
                            Thread.onSpinWait(); // so at most 10,000 a second, and under 20 from one sample to the next
                        }
                    }
                })
                .join();
        system.close();

        assertThat(scrape.sum("troupe_mailbox_wait_seconds_count", WORKER)).isBetween(1980.0, 2000.0);
    }

    @Test
    void aBurstAfterAPauseIsTimedWhole() throws InterruptedException {
        Pid<Job> worker = system.spawn(Worker::new);
        Thread.ofVirtual()
                .start(() -> {
                    worker.tell(new Nothing());
                    for (long sent = System.nanoTime(); System.nanoTime() - sent < 150_000_000; ) {
                        LockSupport.parkNanos(10_000_000);
                    }
                    IntStream.range(0, 100).forEach(_ -> worker.tell(new Nothing()));
                })
                .join();
        system.close();

        assertThat(scrape.sum("troupe_mailbox_wait_seconds_count", WORKER)).isEqualTo(101);
    }

    @Test
    void aSampleOfAFloodCountsInFullInTheCountTheSumAndTheBuckets() {
        var timer = new WeightedTimer(new SystemMeters(scrape.registry, "flood"), "turn", "Turns", "a");

        timer.record(2_000, 250_000);
        timer.record(50_000_000, 1);

        assertThat(scrape.sum("turn_seconds_count")).isEqualTo(250_001);
        assertThat(scrape.sum("turn_seconds_sum")).isEqualTo(0.55);
        assertThat(scrape.sum("turn_histogram", "le=1.0E-5")).isEqualTo(250_000);
        assertThat(scrape.sum("turn_histogram", "le=0.1")).isEqualTo(250_001);
        assertThat(scrape.sum("turn_histogram", "le=+Inf")).isEqualTo(250_001);
    }

    @Test
    void crashesRestartsAndDeadLettersAreCountedByTypeAndReason() {
        Pid<Job> worker = system.spawn(Worker::new);
        in(worker, _ -> "started");
        assertThat(scrape.sum("troupe_actor_failures_total", WORKER)).isZero();
        assertThat(scrape.sum("troupe_dead_letters_total", WORKER, "reason=stopped"))
                .isZero();

        worker.tell(new Crash());
        in(worker, _ -> "restarted");
        system.stop(worker).join();
        worker.tell(new Nothing());
        worker.tell(new Nothing());

        assertThat(scrape.sum("troupe_actor_failures_total", WORKER)).isEqualTo(1);
        assertThat(scrape.sum("troupe_actor_restarts_total", WORKER)).isEqualTo(1);
        assertThat(scrape.sum("troupe_dead_letters_total", WORKER, "reason=crashed"))
                .isEqualTo(1);
        assertThat(scrape.sum("troupe_dead_letters_total", WORKER, "reason=stopped"))
                .isEqualTo(2);
        assertThat(scrape.sum("troupe_dead_letters_total"))
                .isEqualTo((double) system.deadLetters().count());
    }

    @Test
    void aHeldActorShowsItsBacklogAndThenItsWaitsAndItsLongTurn() throws InterruptedException {
        var entered = new CountDownLatch(1);
        var open = new CountDownLatch(1);
        system.spawn(Worker::new);
        Pid<Job> held = system.spawn(Props.of(Worker::new).mailbox(5).overflow(Overflow.REJECT));
        held.tell(_ -> {
            entered.countDown();
            open.await();
        });
        entered.await();
        Thread.ofVirtual()
                .start(() -> IntStream.range(0, 7).forEach(_ -> held.tell(new Nothing())))
                .join();
        long from = System.nanoTime();

        eventually(
                () -> assertThat(scrape.sum("troupe_mailbox_backlog", WORKER)).isEqualTo(5));
        assertThat(scrape.sum("troupe_mailbox_fullest", WORKER)).isEqualTo(5);
        eventually(() -> assertThat(scrape.sum("troupe_actors", WORKER)).isEqualTo(2));
        assertThat(scrape.sum("troupe_dead_letters_total", WORKER, "reason=mailbox_full"))
                .isEqualTo(2);

        double heldSeconds = (System.nanoTime() - from) / 1e9;
        open.countDown();
        system.close();
        assertThat(scrape.sum("troupe_turn_duration_seconds_sum", WORKER)).isGreaterThan(heldSeconds);
        assertThat(scrape.sum("troupe_mailbox_wait_seconds_sum", WORKER)).isGreaterThan(heldSeconds);
        assertThat(scrape.lines("troupe_turn_duration_histogram", WORKER)).hasSize(14);
        eventually(
                () -> assertThat(scrape.sum("troupe_mailbox_backlog", WORKER)).isZero());
    }

    @Test
    void theNumberOfSeriesIsBounded() {
        for (int i = 0; i < 260; i++) {
            system.entities("type" + i, _ -> Props.of(Worker::new)).get("id").tell(new Nothing());
        }
        system.close();

        assertThat(scrape.lines("troupe_messages_handled_total")).hasSize(201);
        assertThat(scrape.sum("troupe_messages_handled_total", "type=other")).isEqualTo(60);
    }

    @Test
    void lambdasGoByTheirClassWithNoAddressInTheName() {
        system.<Job>spawn(() -> (ctx, job) -> job.run(ctx)).tell(new Nothing());
        system.<Job>spawn(() -> (_, _) -> {}).tell(new Nothing());
        system.close();

        assertThat(scrape.sum(
                        "troupe_messages_handled_total", "type=" + getClass().getName() + "$Lambda"))
                .isEqualTo(2);
    }

    @Test
    void aLaterSystemOfTheSameNameTakesOverTheMetersAndKeepsThemThroughACollection() {
        scrape.registry.config().commonTags("region", "north");
        system.spawn(Worker::new).tell(new Nothing());
        system.close();
        try (var next = ActorSystem.create("shop")) {
            ActorMetrics.attach(next, scrape.registry);
            Pid<Job> worker = next.spawn(Worker::new);
            IntStream.range(0, 3).forEach(_ -> in(worker, _ -> "done"));
            System.gc();

            eventually(() -> assertThat(scrape.sum("troupe_messages_handled_total", WORKER))
                    .isEqualTo(3));
            assertThat(scrape.sum("troupe_actors", WORKER)).isEqualTo(1);
        }
    }

    @Test
    void closingLeavesTheMetersThatALaterSystemTookOver() {
        in(system.spawn(Worker::new), _ -> "done");
        system.close();
        try (var next = ActorSystem.create("shop")) {
            ActorMetrics.attach(next, scrape.registry);
            Pid<Job> worker = next.spawn(Worker::new);
            in(worker, _ -> "done");

            metrics.close();
            worker.tell(new Crash());
            in(worker, _ -> "restarted");
        }

        assertThat(scrape.sum("troupe_messages_handled_total", WORKER)).isEqualTo(2);
        assertThat(scrape.sum("troupe_actor_failures_total", WORKER)).isEqualTo(1);
    }

    @Test
    void closingRemovesEveryMeter() {
        Pid<Job> worker = system.spawn(Worker::new);
        in(worker, _ -> "done");
        assertThat(scrape.registry.getMeters()).isNotEmpty();

        metrics.close();
        in(worker, _ -> "still works");
        assertThat(scrape.registry.getMeters()).isEmpty();
    }
}
