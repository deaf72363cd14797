package dev.troupe.workflow.schedule;

import static java.util.Objects.requireNonNull;

import dev.troupe.ActorSystem;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.workflow.Cron;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.ScheduleOptions;
import dev.troupe.workflow.step.NodeService;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The schedules that are registered on one node of one store. Any thread may call it. */
public final class NodeSchedules extends NodeService {
    private static final int MAX_NAME_LENGTH = 150; // the entity's id also holds the workflow's name

    private final EntityType<ScheduleMessage> type;
    private final Map<String, ScheduleHandle> schedules = new LinkedHashMap<>(); // guarded by this

    private NodeSchedules(DurableExtension node) {
        super(node);
        type = ScheduleActor.type(node);
    }

    /** Stores a schedule's definition, and drives it from this node, in place of an earlier registration. It blocks. */
    public static Schedule register(String name, Cron cron, ScheduleOptions options, ScheduledWorkflow target) {
        if (name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "A schedule's name may have up to " + MAX_NAME_LENGTH + " characters, but got " + name.length());
        }
        var definition = new ScheduleState.Definition(
                requireNonNull(cron, "The cron is null").expression(),
                cron.zone().getId(),
                options.overlap(),
                options.catchUp());
        DurableExtension node = target.host().node();
        NodeSchedules all = of(node, NodeSchedules.class, NodeSchedules::new);
        String id = target.host().workflow() + "/" + name;
        var schedule = new ScheduleHandle(
                name, target, node.durable().entities(all.type).get(id));
        schedule.define(definition);
        all.put(id, schedule);
        return schedule;
    }

    /** See {@link Schedule#registered}. */
    public static List<Schedule> registered(ActorSystem system) {
        return openOn(system, NodeSchedules.class)
                .<Schedule>flatMap(all -> all.running().stream())
                .toList();
    }

    private synchronized void put(String id, ScheduleHandle schedule) {
        ScheduleHandle earlier = schedules.put(id, schedule);
        if (earlier != null) {
            earlier.driver().stop();
        }
        schedules.values().removeIf(other -> other.driver().isStopped());
        schedule.driver().wake();
    }

    private synchronized List<ScheduleHandle> running() {
        return schedules.values().stream()
                .filter(schedule -> !schedule.driver().isStopped())
                .toList();
    }

    @Override
    public void leave() {
        List<ScheduleDriver> drivers =
                running().stream().map(ScheduleHandle::driver).toList();
        drivers.forEach(ScheduleDriver::stop);
        awaitAsks(() -> drivers.stream().noneMatch(ScheduleDriver::isPassing));
    }

    @Override
    public boolean isAtRest() {
        return running().stream().noneMatch(schedule -> schedule.driver().isPassing());
    }
}
