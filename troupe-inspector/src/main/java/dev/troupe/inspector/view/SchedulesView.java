package dev.troupe.inspector.view;

import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.ScheduleStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The schedules that this node has registered. This class is loaded only if {@code troupe-workflow} is there. */
record SchedulesView(List<Line> schedules) {
    record Line(
            String name,
            String workflow,
            String cron,
            String zone,
            boolean paused,
            boolean backfilling,
            long nextAt,
            @Nullable String lastRun,
            long started,
            long skipped) {}

    static SchedulesView of(ViewContext context) {
        return new SchedulesView(Schedule.registered(context.systemRuntime.system()).stream()
                .map(SchedulesView::line)
                .toList());
    }

    private static Line line(Schedule schedule) {
        ScheduleStatus status = schedule.status();
        return new Line(
                schedule.name(),
                schedule.workflow(),
                status.cron().expression(),
                status.cron().zone().getId(),
                status.paused(),
                status.backfilling(),
                status.next().toEpochMilli(),
                status.lastRun().orElse(null),
                status.started(),
                status.skipped());
    }
}
