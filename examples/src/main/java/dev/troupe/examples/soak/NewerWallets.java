package dev.troupe.examples.soak;

import dev.troupe.Backoff;
import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.WorkflowContext;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The second release. It adds a field to every record, a subtype of message, and a branch to the workflow. */
final class NewerWallets implements Wallets {
    private static final String EURO = "EUR"; // also the default, so that a retry through an older node is a repeat

    sealed interface Message {}

    record Pay(String operation, String currency, Reply<Receipt> receipt) implements Message {
        Pay {
            currency = Objects.requireNonNullElse(currency, EURO);
        }
    }

    record TopUp(String operation, String currency) implements Message {
        TopUp {
            currency = Objects.requireNonNullElse(currency, EURO);
        }
    }

    record Bonus(String operation) implements Message {}

    record LoyaltyBonus(String operation) implements Message {}

    record Read(Reply<Statement> statement) implements Message {}

    record Booked(String operation, String currency) {}

    record Statement(List<String> operations, String currency) {}

    record Receipt(String operation, String currency) {}

    record Refund(String wallet, String currency) {
        Refund {
            currency = Objects.requireNonNullElse(currency, EURO);
        }
    }

    record Approval(String by, String currency) {
        Approval {
            currency = Objects.requireNonNullElse(currency, EURO);
        }
    }

    private static final class Wallet implements DurableActor<Message, Booked, Statement> {
        @Override
        public Statement initial() {
            return new Statement(List.of(), EURO);
        }

        @Override
        public Statement apply(Statement state, Booked event) {
            return new Statement(
                    Stream.concat(state.operations().stream(), Stream.of(event.operation()))
                            .toList(),
                    EURO);
        }

        @Override
        public void receive(DurableContext<Message, Booked, Statement> ctx, Message message) {
            switch (message) {
                case Pay pay -> {
                    ctx.emit(new Booked(pay.operation(), EURO));
                    pay.receipt().send(new Receipt(pay.operation(), EURO));
                }
                case TopUp topUp -> {
                    ctx.emit(new Booked(topUp.operation(), EURO));
                    ctx.after(topUp.operation(), BONUS_DELAY, new LoyaltyBonus(topUp.operation()));
                }
                case Bonus(var operation) -> ctx.emit(new Booked("bonus " + operation, EURO));
                case LoyaltyBonus(var operation) -> ctx.emit(new Booked("bonus " + operation, EURO));
                case Read(var statement) -> statement.send(ctx.state());
            }
        }
    }

    private final DurableEntities<Message> wallets;
    private final Projection projection;
    private final Workflows<Refund, Receipt> refunds;

    NewerWallets(Durable durable) {
        var type = EntityType.of("wallet", Message.class, Booked.class, Statement.class, Wallet::new)
                .snapshotEvery(10)
                .rememberIds(Traffic.IDS_NEEDED);
        wallets = durable.entities(type);
        projection = durable.projectOnDisk("bookings", type, Booked.class, _ -> {});
        refunds = Workflows.register(durable, "refund", Refund.class, Receipt.class, this::run);
    }

    private Receipt run(WorkflowContext flow, Refund refund) {
        if (flow.changed("screen first")) {
            flow.run(Step.of("screen", _ -> {}));
        }
        var _ = flow.awaitSignal("approval", Approval.class, Duration.ofDays(1));
        String operation = flow.id();
        return flow.run(Step.of("pay", Receipt.class, key -> pay(refund.wallet(), operation, key))
                .retry(Integer.MAX_VALUE, Backoff.exponential(Duration.ofMillis(200), Duration.ofSeconds(2))));
    }

    private Receipt pay(String wallet, String operation, String messageId) {
        return wallets.get(wallet).withId(messageId).ask(reply -> new Pay(operation, EURO, reply));
    }

    @Override
    public void pay(Request request) {
        var _ = pay(request.wallet(), request.operation(), request.operation());
    }

    @Override
    public boolean topUp(Request request) {
        return wallets.get(request.wallet()).withId(request.operation()).tell(new TopUp(request.operation(), EURO));
    }

    @Override
    public void refund(Request request) {
        var _ = refunds.start(request.operation(), new Refund(request.wallet(), EURO))
                .signal("approval", new Approval("clerk", EURO), "approval");
    }

    @Override
    public String awaitRefund(Request request, Duration timeout) {
        return refunds.get(request.operation()).result(timeout).operation();
    }

    @Override
    public List<String> read(Request request) {
        return wallets.get(request.wallet()).<Statement>ask(Read::new).operations();
    }

    @Override
    public DurableEntities<?> entities() {
        return wallets;
    }

    @Override
    public Projection projection() {
        return projection;
    }
}
