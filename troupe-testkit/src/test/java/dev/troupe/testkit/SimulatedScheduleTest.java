package dev.troupe.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.durable.Durable;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.ScheduleOptions;
import dev.troupe.workflow.ScheduleOptions.CatchUp;
import dev.troupe.workflow.ScheduleOptions.Overlap;
import dev.troupe.workflow.ScheduleStatus;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Schedules in virtual time (W6): the policies on one process, and kills and moves in a cluster. */
class SimulatedScheduleTest {
    private static final Cron HOURLY = Cron.of("@hourly", ZoneOffset.UTC);
    private static final Cron EACH_MINUTE = Cron.of("* * * * *", ZoneOffset.UTC);
    private static final ScheduleOptions DEFAULTS = ScheduleOptions.defaults();

    private record App(Workflows<Instant, String> flows, Schedule schedule) {
        static App start(Durable durable, Cron cron, ScheduleOptions options, Duration work) {
            Workflows<Instant, String> flows =
                    Workflows.register(durable, "report", Instant.class, String.class, (flow, _) -> {
                        flow.sleep("work", work);
                        return "done";
                    });
            return new App(flows, flows.schedule("s", cron, time -> time, options));
        }

        /** Returns its runs, the first to have started first. */
        List<RunSummary> runs() {
            return flows.find(Schedule.TAG, "s", 10_000).reversed();
        }

        List<Instant> times() {
            return runs().stream()
                    .map(run -> Instant.parse(run.id().substring(2)))
                    .toList();
        }
    }

    /** A process whose schedule was registered at half past hour 0. */
    private static final class Hours {
        final Simulation simulation;
        final Instant zero;
        final SimulatedProcess<App> process;
        Cron cron = HOURLY;

        Hours(Simulation simulation, ScheduleOptions options, Duration work) {
            this.simulation = simulation;
            zero = simulation.clock().instant().truncatedTo(ChronoUnit.DAYS).plus(1, ChronoUnit.DAYS);
            advanceTo(0.5);
            process = SimulatedProcess.start(simulation, (_, durable) -> App.start(durable, cron, options, work));
        }

        Instant at(double hour) {
            return zero.plusSeconds((long) (hour * 3600));
        }

        void advanceTo(double hour) {
            simulation.advance(Duration.between(simulation.clock().instant(), at(hour)));
        }

        void downUntil(double hour) {
            process.kill(Duration.between(simulation.clock().instant(), at(hour)));
            advanceTo(hour + 0.1);
        }

        void use(Consumer<Schedule> call) {
            process.run(app -> call.accept(app.schedule()));
        }

        void expect(long skipped, long... hours) {
            assertThat(process.<List<Instant>>call(App::times))
                    .isEqualTo(Arrays.stream(hours).mapToObj(this::at).toList());
            use(schedule -> assertThat(schedule.status().skipped()).isEqualTo(skipped));
        }
    }

    private static Hours afterDowntime(Simulation simulation, CatchUp policy) {
        var hours = new Hours(simulation, DEFAULTS.catchUp(policy), Duration.ofSeconds(30));
        hours.advanceTo(1.5);
        hours.downUntil(4.5);
        hours.advanceTo(5.5);
        return hours;
    }

    private static Hours withLongRuns(Simulation simulation, Overlap policy) {
        var hours = new Hours(simulation, DEFAULTS.overlap(policy), Duration.ofMinutes(140));
        hours.advanceTo(4.5);
        return hours;
    }

    @SimulatedTest(schedules = 1)
    void afterDowntimeOnlyTheLatestTimeStarts(Simulation simulation) {
        afterDowntime(simulation, CatchUp.LATEST).expect(2, 1, 4, 5);
    }

    @SimulatedTest(schedules = 1)
    void allMissedTimesCanStartOneAfterAnother(Simulation simulation) {
        Hours hours = afterDowntime(simulation, CatchUp.ALL);

        hours.expect(0, 1, 2, 3, 4, 5);
        assertNoOverlap(hours.process.call(App::runs));
    }

    @SimulatedTest(schedules = 1)
    void missedTimesCanAllBeSkipped(Simulation simulation) {
        afterDowntime(simulation, CatchUp.NONE).expect(3, 1, 5);
    }

    @SimulatedTest(schedules = 1)
    void aTimeIsSkippedWhileTheLastRunIsOpen(Simulation simulation) {
        withLongRuns(simulation, Overlap.SKIP).expect(2, 1, 4);
    }

    @SimulatedTest(schedules = 1)
    void aTimeCanWaitForTheLastRun(Simulation simulation) {
        Hours hours = withLongRuns(simulation, Overlap.WAIT);

        hours.expect(1, 1, 3);
        assertThat(hours.process.call(App::runs).getLast().startedAt()).isBetween(hours.at(3.33), hours.at(3.35));
    }

    @SimulatedTest(schedules = 1)
    void aTimeCanCancelTheLastRun(Simulation simulation) {
        Hours hours = withLongRuns(simulation, Overlap.CANCEL);

        hours.expect(0, 1, 2, 3, 4);
        assertThat(hours.process.call(App::runs))
                .extracting(RunSummary::state)
                .containsExactly(RunState.CANCELLED, RunState.CANCELLED, RunState.CANCELLED, RunState.WAITING);
    }

    @SimulatedTest(schedules = 1)
    void runsCanBeAllowedToOverlap(Simulation simulation) {
        withLongRuns(simulation, Overlap.ALLOW).expect(0, 1, 2, 3, 4);
    }

    @SimulatedTest(schedules = 1)
    void aPauseOutlastsADeploymentAndABackfillMakesUpForIt(Simulation simulation) {
        var hours = new Hours(simulation, DEFAULTS, Duration.ofMinutes(20));
        hours.advanceTo(1.5);
        hours.use(Schedule::pause);
        hours.downUntil(2.5);
        hours.advanceTo(3.5);
        hours.use(Schedule::resume);
        hours.expect(2, 1);

        hours.use(schedule -> schedule.backfill(hours.at(1), hours.at(99)));
        hours.advanceTo(4.9);

        hours.expect(2, 1, 2, 3, 4);
        assertNoOverlap(hours.process.call(App::runs));
        hours.use(schedule -> {
            assertThatIllegalArgumentException().isThrownBy(() -> schedule.backfill(hours.at(2), hours.at(1)));
            assertThatIllegalArgumentException().isThrownBy(() -> schedule.backfill(Instant.EPOCH, hours.at(1)));
        });
    }

    @SimulatedTest(schedules = 1)
    void aTimeThatWaitsForABackfillIsNotLate(Simulation simulation) {
        var hours = new Hours(simulation, DEFAULTS.catchUp(CatchUp.NONE), Duration.ofMinutes(25));

        hours.use(schedule -> schedule.backfill(hours.at(-3), hours.at(0)));
        hours.advanceTo(2.5);

        hours.expect(0, -3, -2, 1, -1, 2);
    }

    @SimulatedTest(schedules = 1)
    void timesWaitForLongRunsThroughAMonth(Simulation simulation) {
        var process = SimulatedProcess.start(
                simulation,
                (_, durable) -> App.start(
                        durable,
                        Cron.of("@daily", ZoneOffset.UTC),
                        DEFAULTS.overlap(Overlap.WAIT),
                        Duration.ofHours(36)));

        simulation.advance(Duration.ofDays(30));

        assertThat(process.call(App::runs)).hasSize(20);
    }

    @SimulatedTest(schedules = 30)
    void closingLeavesNoDeadLetter(Simulation simulation) {
        SimulatedProcess.start(simulation, (_, durable) -> App.start(durable, HOURLY, DEFAULTS, Duration.ZERO))
                .run(app -> assertThat(app.schedule().trigger().result(Duration.ofMinutes(1)))
                        .isEqualTo("done"));
    }

    @SimulatedTest(schedules = 1)
    void aChangedExpressionAppliesFromTheDeploymentOn(Simulation simulation) {
        var hours = new Hours(simulation, DEFAULTS, Duration.ZERO);
        hours.advanceTo(1.5);

        hours.cron = Cron.of("0 */3 * * *", ZoneOffset.UTC);
        hours.downUntil(1.6);
        hours.advanceTo(7);

        hours.expect(0, 1, 3, 6);
    }

    @SimulatedTest(schedules = 1)
    void aPausedScheduleCanBeTriggeredAndARemovedOneEnds(Simulation simulation) {
        var hours = new Hours(simulation, DEFAULTS, Duration.ZERO);
        hours.use(schedule -> {
            schedule.pause();
            assertThat(schedule.trigger().result(Duration.ofMinutes(1))).isEqualTo("done");
            schedule.resume();
            schedule.remove();
            assertThatThrownBy(schedule::status).isInstanceOf(NoSuchElementException.class);
        });
        hours.advanceTo(3);

        assertThat(hours.process.call(App::runs)).hasSize(1);
    }

    @SimulatedTest(schedules = 1)
    void aTimeWaitsWhileItsInputCannotBeMade(Simulation simulation) {
        var broken = new AtomicBoolean(true);
        var hours = new Hours(simulation, DEFAULTS, Duration.ZERO);
        hours.process.run(app -> app.flows().schedule("s", HOURLY, time -> {
            if (broken.get()) {
                throw new NoSuchElementException("no input yet");
            }
            return time;
        }));
        hours.advanceTo(1.1);
        hours.expect(0);

        broken.set(false);
        hours.advanceTo(1.2);

        hours.expect(0, 1);
    }

    @SimulatedTest(schedules = 1)
    void w6TenNodesFireOnce(Simulation simulation) {
        var cluster = SimulatedCluster.start(
                simulation, 10, (_, node) -> App.start(node.durable(), HOURLY, DEFAULTS, Duration.ZERO));
        Instant first = cluster.call(app -> app.schedule().status().next());

        cluster.skipTime(Duration.between(simulation.clock().instant(), first));
        simulation.advance(Duration.ofSeconds(10));

        assertThat(cluster.call(App::times)).containsExactly(first);
        assertThat(cluster.call(app -> app.schedule().status()).started()).isOne();
    }

    @SimulatedTest(schedules = 3)
    void w6NoTimeIsDoubledOrLostThroughKillsMovesAndClockChanges(Simulation simulation) {
        ScheduleOptions options = simulation.random().nextBoolean()
                ? DEFAULTS
                : DEFAULTS.catchUp(CatchUp.ALL).overlap(Overlap.WAIT);
        var cluster = SimulatedCluster.start(
                simulation, 3, (_, node) -> App.start(node.durable(), EACH_MINUTE, options, Duration.ofSeconds(1)));
        Instant first = cluster.call(app -> app.schedule().status().next());

        for (int round = 0; round < 5; round++) {
            cluster.injectFaults(2, 150);
            cluster.skipTime(Duration.ofSeconds(simulation.random().nextInt(50, 150)));
            simulation.advance(Duration.ofSeconds(12)); // long enough for a failover
        }
        cluster.heal();
        Instant healed = simulation.clock().instant();
        simulation.advance(Duration.ofSeconds(60));
        if (options.catchUp() == CatchUp.ALL) {
            assertThat(cluster.call(app -> app.schedule().status()).skipped()).isZero();
        }
        cluster.run(app -> app.schedule().pause());
        simulation.advance(Duration.ofSeconds(3));

        ScheduleStatus status = cluster.call(app -> app.schedule().status());
        List<Instant> all =
                Stream.iterate(first, status.next()::isAfter, EACH_MINUTE::next).toList();
        assertThat(status.next()).isAfter(healed);
        assertThat(status.started() + status.skipped()).isEqualTo(all.size());
        assertThat(cluster.call(App::times))
                .isSubsetOf(all)
                .hasSize((int) status.started())
                .isNotEmpty();
    }

    private static void assertNoOverlap(List<RunSummary> runs) {
        for (int i = 1; i < runs.size(); i++) {
            assertThat(runs.get(i).startedAt()).isAfterOrEqualTo(runs.get(i - 1).changedAt());
        }
    }
}
