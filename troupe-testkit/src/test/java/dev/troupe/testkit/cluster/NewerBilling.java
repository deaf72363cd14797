package dev.troupe.testkit.cluster;

import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.workflow.RunState;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The second release. It adds a field to every record, a subtype of message, and a branch to the workflow. */
record NewerBilling(
        DurableEntities<NewerBilling.Message> accounts, Workflows<NewerBilling.Order, NewerBilling.Receipt> orders)
        implements Billing {
    sealed interface Message {}

    record Bill(String operation, String currency, Reply<Statement> statement) implements Message {}

    record Note(String operation, String currency) implements Message {}

    record FinalReminder(String operation) implements Message {}

    record Reminder(String operation) implements Message {}

    record Billed(String operation, String currency) {}

    record Statement(List<String> log, String currency) {}

    record Order(String id, String currency) {}

    record Quote(int cents, String currency) {}

    record Approval(String by, String role) {}

    record Receipt(String text, String currency) {}

    private static final class Account implements DurableActor<Message, Billed, Statement> {
        @Override
        public Statement initial() {
            return new Statement(List.of(), "EUR");
        }

        @Override
        public Statement apply(Statement state, Billed event) {
            return new Statement(Billing.append(state.log(), event.operation()), "EUR");
        }

        @Override
        public void receive(DurableContext<Message, Billed, Statement> ctx, Message message) {
            switch (message) {
                case Bill bill -> {
                    ctx.emit(new Billed(bill.operation(), "EUR"));
                    bill.statement().send(ctx.state());
                }
                case Note note -> {
                    ctx.emit(new Billed(note.operation(), "EUR"));
                    ctx.after(note.operation(), Duration.ofMillis(40), new FinalReminder(note.operation()));
                }
                case Reminder(var operation) -> ctx.emit(new Billed("reminder " + operation, "EUR"));
                case FinalReminder(var operation) -> ctx.emit(new Billed("reminder " + operation, "EUR"));
            }
        }
    }

    private static final EntityType<Message> TYPE = EntityType.of(
                    "account", Message.class, Billed.class, Statement.class, Account::new)
            .snapshotEvery(3);

    /** A node that only sends. */
    static Billing client(Durable durable) {
        return new NewerBilling(durable.client(TYPE), Workflows.client(durable, "order", Order.class, Receipt.class));
    }

    static Billing start(Durable durable, Set<String> projected) {
        var accounts = durable.entities(TYPE);
        durable.projectOnDisk(
                "all",
                TYPE,
                Billed.class,
                billed -> projected.add(billed.event().operation()));
        return new NewerBilling(
                accounts, Workflows.register(durable, "order", Order.class, Receipt.class, (flow, order) -> {
                    if (flow.changed("check first")) {
                        flow.run(Step.of("check", _ -> {}));
                    }
                    Quote quote = flow.run(Step.of("quote", Quote.class, _ -> new Quote(5, "EUR")));
                    Approval approval = flow.awaitSignal("approval", Approval.class, Duration.ofDays(1))
                            .orElseThrow();
                    return new Receipt(order.id() + " " + quote.cents() + " " + approval.by(), "EUR");
                }));
    }

    @Override
    public List<String> bill(String account, String operation) {
        return accounts.get(account)
                .<Statement>ask(reply -> new Bill(operation, "EUR", reply))
                .log();
    }

    @Override
    public boolean note(String account, String operation) {
        return accounts.get(account).tell(new Note(operation, "EUR"));
    }

    @Override
    public void startOrder(String id) {
        orders.start(id, new Order(id, "EUR"));
    }

    @Override
    public boolean approve(String id) {
        return orders.get(id).signal("approval", new Approval("ann", "owner"));
    }

    @Override
    public String result(String id, Duration timeout) {
        return orders.get(id).result(timeout).text();
    }

    @Override
    public RunState state(String id) {
        return orders.get(id).status().state();
    }

    @Override
    public int deadLetters() {
        return accounts.deadLetters(0, 100).size();
    }
}
