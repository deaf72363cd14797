package dev.troupe.examples.orders;

import dev.troupe.Backoff;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.RunSummary;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** The workflow that adds up the checkouts which ended in the 24 hours before its input. A schedule starts it each night. */
record NightlyReport(Workflows<Cart, Order> checkouts) implements Workflow<Instant, NightlyReport.Totals> {
    static final Cron TIMES = Cron.of("0 3 * * *", ZoneOffset.UTC);

    private static final Duration PERIOD = Duration.ofDays(1);
    private static final Duration LONGEST_CHECKOUT = Duration.ofDays(1);
    private static final int PAGE = 1000;

    record Totals(Instant until, long confirmed, long cancelled, long cents) {}

    @Override
    public Totals run(WorkflowContext flow, Instant until) {
        return flow.run(Step.of("add up", Totals.class, _ -> addUp(until))
                .timeout(Duration.ofHours(1))
                .retry(10, Backoff.exponential(Duration.ofSeconds(1), Duration.ofMinutes(10))));
    }

    private Totals addUp(Instant until) {
        var paid = ended(RunState.COMPLETED, until)
                .mapToLong(run -> checkouts.get(run.id()).result(Duration.ZERO).cents())
                .summaryStatistics();
        long cancelled = ended(RunState.FAILED, until).count()
                + ended(RunState.CANCELLED, until).count();
        return new Totals(until, paid.getCount(), cancelled, paid.getSum());
    }

    /** Runs are listed by their start, the latest first. */
    private Stream<RunSummary> ended(RunState state, Instant until) {
        Instant from = until.minus(PERIOD);
        return Stream.iterate(
                        checkouts.list(state, PAGE),
                        page -> !page.isEmpty(),
                        page -> checkouts.list(page.getLast(), PAGE))
                .flatMap(List::stream)
                .takeWhile(run -> run.startedAt().isAfter(from.minus(LONGEST_CHECKOUT)))
                .filter(run -> run.changedAt().isAfter(from) && !run.changedAt().isAfter(until));
    }
}
