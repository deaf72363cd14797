package dev.troupe.signup;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projected;
import dev.troupe.durable.SqlProjector;
import dev.troupe.spring.ProjectionBean;
import dev.troupe.spring.SpringActors;
import dev.troupe.spring.WorkflowBean;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import jakarta.persistence.EntityManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** An application with tables of its own, which Flyway makes and JPA writes. */
@SpringBootApplication
class Signups {
    sealed interface Command {}

    record Activate() implements Command {}

    /** Activates another account from within a {@code @Transactional} method that is then rolled back. */
    record Refer(String other, Reply<Boolean> done) implements Command {}

    record Activations(Reply<Long> count) implements Command {}

    record Activated() {}

    record Account(Desk desk) implements DurableActor<Command, Activated, Long> {
        @Override
        public Long initial() {
            return 0L;
        }

        @Override
        public Long apply(Long count, Activated event) {
            return count + 1;
        }

        @Override
        public void receive(DurableContext<Command, Activated, Long> ctx, Command command) {
            switch (command) {
                case Activate() -> ctx.emit(new Activated());
                case Activations(Reply<Long> count) -> count.send(ctx.state());
                case Refer(String other, Reply<Boolean> done) -> {
                    desk.activateAndRollBack(other);
                    done.send(true);
                }
            }
        }
    }

    @WorkflowBean(name = "welcome")
    static class Welcome implements Workflow<String, String> {
        @Override
        public String run(WorkflowContext flow, String name) {
            return name + " "
                    + flow.awaitSignal("confirm", String.class, Duration.ofDays(7))
                            .orElseThrow();
        }
    }

    @ProjectionBean(name = "activations", entityType = "account")
    static class ActivationRows implements SqlProjector<Activated> {
        @Override
        public void handle(Connection transaction, Projected<Activated> stored) throws SQLException {
            try (var insert = transaction.prepareStatement("INSERT INTO activation VALUES (?)")) {
                insert.setString(1, stored.id());
                insert.executeUpdate();
            }
        }
    }

    @Service
    static class Desk {
        private final EntityManager entities;
        private final DurableEntities<Command> accounts;
        private final Workflows<String, String> welcomes;

        Desk(EntityManager entities, DurableEntities<Command> accounts, Workflows<String, String> welcomes) {
            this.entities = entities;
            this.accounts = accounts;
            this.welcomes = welcomes;
        }

        /** A name that is taken fails only at the commit, when JPA flushes. */
        @Transactional
        public void signUp(String name, String account) {
            entities.persist(new Member(name));
            accounts.get(account).tell(new Activate());
            welcomes.start(account, name);
        }

        @Transactional
        public void activateAndRollBack(String account) {
            accounts.get(account).tell(new Activate());
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        }
    }

    @Bean
    EntityType<Command> accounts(SpringActors actors) {
        return EntityType.of("account", Command.class, Activated.class, Long.class, actors.factory(Account.class));
    }
}
