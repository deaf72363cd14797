package dev.troupe.testkit.simulate;

import dev.troupe.core.schedule.Task;
import dev.troupe.core.schedule.TaskRunner;
import dev.troupe.core.spi.mail.Envelope;

/** Ends every activation after one turn, so that the seed chooses again. */
final class OneTurnRunner extends TaskRunner {
    private final Baton baton;
    private final Machine machine;

    OneTurnRunner(Baton baton, Machine machine) {
        this.baton = baton;
        this.machine = machine;
        budget = 1;
    }

    static Agenda.Job job(Machine machine, Task task) {
        return new Agenda.Job(machine, task instanceof Envelope envelope ? envelope.receiver() : task, task::run);
    }

    @Override
    public void activate(Task task) {
        baton.submit(job(machine, task));
    }

    @Override
    public void requeue(Task rest) {
        activate(rest);
    }
}
