package dev.troupe.startup;

import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.spring.ProjectionBean;
import dev.troupe.spring.SpringActors;
import dev.troupe.spring.TroupeAutoConfiguration;
import dev.troupe.spring.WorkflowBean;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** An application with each kind of stored work, and each way to register it. It has no web server. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration(TroupeAutoConfiguration.class)
@Import({Reminders.Annotated.class, Reminders.Desk.class, Reminders.Service.class, Reminders.Reader.class})
public class Reminders {
    /** What has run in this application context. */
    record Seen(Set<String> work) {}

    sealed interface Command {}

    record Note(String what) implements Command {}

    record Remind(Duration after, Reply<Boolean> set) implements Command {}

    record Noted(String what) {}

    record Notebook(Seen seen) implements DurableActor<Command, Noted, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long notes, Noted event) {
            return notes + 1;
        }

        @Override
        public void receive(DurableContext<Command, Noted, Long> ctx, Command command) {
            switch (command) {
                case Note(String what) -> {
                    seen.work().add(what);
                    ctx.emit(new Noted(what));
                }
                case Remind(Duration after, Reply<Boolean> set) -> {
                    ctx.after("reminder", after, new Note("timer"));
                    ctx.emit(new Noted("reminder"));
                    set.send(true);
                }
            }
        }
    }

    /** It depends on a service that depends on its own runs. */
    @WorkflowBean(name = "annotated")
    record Annotated(Seen seen, Desk desk) implements Workflow<Duration, Boolean> {
        @Override
        public Boolean run(WorkflowContext flow, Duration nap) throws Exception {
            return napThenNote(seen, "annotated run").run(flow, nap);
        }
    }

    record Desk(Workflows<Duration, Boolean> annotatedRuns, DurableEntities<Command> notebooks) {}

    /** Registers a workflow that is no bean. */
    static class Service {
        final Workflows<Duration, Boolean> runs;

        Service(Durable durable, Seen seen) {
            runs = Workflows.register(
                    durable, "service", Duration.class, Boolean.class, napThenNote(seen, "service's run"));
        }
    }

    @ProjectionBean(name = "reader", entityType = "notebook", inMemory = true)
    record Reader(Seen seen) implements Projector<Noted> {
        @Override
        public void handle(Projected<Noted> stored) {
            seen.work().add("projection");
        }
    }

    /** Starts the application, prints what a new run does, and ends. */
    public static void main(String[] args) {
        try (var context = SpringApplication.run(Reminders.class, args)) {
            Desk desk = context.getBean(Desk.class);
            desk.annotatedRuns().start("r", Duration.ZERO).result(Duration.ofMinutes(1));
            desk.notebooks().get("n").<Boolean>ask(set -> new Remind(Duration.ofDays(1), set));
            context.getBean(Projection.class).awaitCaughtUp(Duration.ofMinutes(1));
            System.out.println(
                    "ran " + new TreeSet<>(context.getBean(Seen.class).work()));
        }
    }

    private static Workflow<Duration, Boolean> napThenNote(Seen seen, String what) {
        return (flow, nap) -> {
            flow.sleep("nap", nap);
            flow.run(Step.of("note", _ -> seen.work().add(what)));
            return true;
        };
    }

    @Bean
    Seen seen() {
        return new Seen(ConcurrentHashMap.newKeySet());
    }

    @Bean
    EntityType<Command> notebookType(SpringActors actors) {
        return EntityType.of("notebook", Command.class, Noted.class, Long.class, actors.factory(Notebook.class));
    }

    @Bean
    Workflows<Duration, String> registered(Durable durable, Seen seen) {
        return Workflows.register(
                durable,
                "registered",
                Duration.class,
                String.class,
                (flow, nap) ->
                        napThenNote(seen, "registered run").run(flow, nap).toString());
    }
}
