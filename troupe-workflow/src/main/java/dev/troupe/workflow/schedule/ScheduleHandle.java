package dev.troupe.workflow.schedule;

import static java.util.Objects.requireNonNull;

import dev.troupe.Reply;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.durable.DurablePid;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.Schedule;
import dev.troupe.workflow.ScheduleStatus;
import dev.troupe.workflow.history.RunMessage;
import dev.troupe.workflow.history.RunMessage.Answer;
import dev.troupe.workflow.schedule.ScheduleMessage.RunRequest;
import dev.troupe.workflow.schedule.ScheduleMessage.Snapshot;
import dev.troupe.workflow.step.FailoverAsk;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The implementation of {@link Schedule}. Each change reads the state, works out the next one on the caller's thread, and
 * begins again if another caller was first. Each can be made twice with no second effect.
 */
final class ScheduleHandle implements Schedule {
    private final String name;
    private final ScheduledWorkflow target;
    private final DurablePid<ScheduleMessage> entity;
    private final ScheduleDriver driver;

    ScheduleHandle(String name, ScheduledWorkflow target, DurablePid<ScheduleMessage> entity) {
        this.name = name;
        this.target = target;
        this.entity = entity;
        driver = new ScheduleDriver(toString(), target.host(), this::advance);
    }

    ScheduleDriver driver() {
        return driver;
    }

    /** Creates the schedule, or changes its expression and policies. */
    void define(ScheduleState.Definition definition) {
        Snapshot found = ask(entity, ScheduleMessage.Read::new);
        if (found.state() == null) {
            var _ = replace(found, ScheduleState.create(definition, found.now()), List.of());
        }
        var _ = update(change -> change.redefine(definition));
    }

    private ScheduleChange advance() {
        return update(change -> change.advance(run -> driver.isStoredAsOpen(run) || look(run) == Answer.YES));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String workflow() {
        return target.host().workflow();
    }

    @Override
    public ScheduleStatus status() {
        return change(ask(entity, ScheduleMessage.Read::new)).status();
    }

    @Override
    public void pause() {
        var _ = update(ScheduleChange::pause);
    }

    @Override
    public void resume() {
        var _ = update(ScheduleChange::resume);
        driver.wake();
    }

    @Override
    public Run<?> trigger() {
        String id = name + "@trigger-" + target.host().randomId().substring(0, 16);
        var _ = update(change -> change.trigger(id));
        return target.runs().apply(id);
    }

    @Override
    public void backfill(Instant from, Instant until) {
        requireNonNull(from, "The start is null");
        requireNonNull(until, "The end is null");
        var _ = update(change -> change.backfill(from, until));
        driver.wake();
    }

    @Override
    public void remove() {
        var _ = ask(entity, ScheduleMessage.Remove::new);
        driver.stop();
    }

    private ScheduleChange update(Consumer<ScheduleChange> edit) {
        while (true) {
            Snapshot found = ask(entity, ScheduleMessage.Read::new);
            ScheduleChange change = change(found);
            edit.accept(change);
            if (change.state().equals(found.state()) || replace(found, change.state(), requests(change))) {
                ScheduleChange.Start start = change.toStart();
                if (start != null) {
                    var _ = look(start.id()); // it goes behind the start, so the run can be read afterwards
                }
                return change;
            }
        }
    }

    private ScheduleChange change(Snapshot found) {
        if (found.state() == null) {
            throw new Removed(this + " has been removed");
        }
        return new ScheduleChange(name, found.state(), found.now());
    }

    private List<RunRequest> requests(ScheduleChange change) {
        var requests = new ArrayList<RunRequest>();
        change.toCancel()
                .forEach(id -> requests.add(new RunRequest(target.host().run(id), RunMessage.Order.PREEMPT)));
        ScheduleChange.Start start = change.toStart();
        if (start != null && look(start.id()) == Answer.MISFIT) {
            requests.add(new RunRequest(
                    target.host().run(start.id()), target.starts().apply(start.time())));
        }
        return requests;
    }

    private boolean replace(Snapshot found, ScheduleState next, List<RunRequest> requests) {
        return ask(entity, (Reply<Boolean> reply) -> new ScheduleMessage.Replace(found.state(), next, requests, reply));
    }

    private Answer look(String run) {
        return ask(target.host().run(run), RunMessage.Look::new);
    }

    private <T, R> R ask(DurablePid<T> pid, Function<Reply<R>, T> request) {
        return FailoverAsk.ask(
                pid, request, target.host().mailContext().limits().ask());
    }

    @Override
    public String toString() {
        return "The schedule " + Paths.quote(name) + " of " + workflow();
    }

    /** Tells a removal from a {@code NoSuchElementException} of the input function. */
    static final class Removed extends NoSuchElementException {
        Removed(String message) {
            super(message);
        }
    }
}
