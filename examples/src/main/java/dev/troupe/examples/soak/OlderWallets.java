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
import java.util.stream.Stream;

/** The first release. */
final class OlderWallets implements Wallets {
    sealed interface Message {}

    record Pay(String operation, Reply<Receipt> receipt) implements Message {}

    record TopUp(String operation) implements Message {}

    record Bonus(String operation) implements Message {}

    record Read(Reply<Statement> statement) implements Message {}

    record Booked(String operation) {}

    record Statement(List<String> operations) {}

    record Receipt(String operation) {}

    record Refund(String wallet) {}

    record Approval(String by) {}

    private static final class Wallet implements DurableActor<Message, Booked, Statement> {
        @Override
        public Statement initial() {
            return new Statement(List.of());
        }

        @Override
        public Statement apply(Statement state, Booked event) {
            return new Statement(Stream.concat(state.operations().stream(), Stream.of(event.operation()))
                    .toList());
        }

        @Override
        public void receive(DurableContext<Message, Booked, Statement> ctx, Message message) {
            switch (message) {
                case Pay pay -> {
                    ctx.emit(new Booked(pay.operation()));
                    pay.receipt().send(new Receipt(pay.operation()));
                }
                case TopUp topUp -> {
                    ctx.emit(new Booked(topUp.operation()));
                    ctx.after(topUp.operation(), BONUS_DELAY, new Bonus(topUp.operation()));
                }
                case Bonus(var operation) -> ctx.emit(new Booked("bonus " + operation));
                case Read(var statement) -> statement.send(ctx.state());
            }
        }
    }

    private final DurableEntities<Message> wallets;
    private final Projection projection;
    private final Workflows<Refund, Receipt> refunds;

    OlderWallets(Durable durable) {
        var type = EntityType.of("wallet", Message.class, Booked.class, Statement.class, Wallet::new)
                .snapshotEvery(10)
                .rememberIds(Traffic.IDS_NEEDED);
        wallets = durable.entities(type);
        projection = durable.projectOnDisk("bookings", type, Booked.class, _ -> {});
        refunds = Workflows.register(durable, "refund", Refund.class, Receipt.class, this::run);
    }

    private Receipt run(WorkflowContext flow, Refund refund) {
        var _ = flow.awaitSignal("approval", Approval.class, Duration.ofDays(1));
        String operation = flow.id();
        return flow.run(Step.of("pay", Receipt.class, key -> pay(refund.wallet(), operation, key))
                .retry(Integer.MAX_VALUE, Backoff.exponential(Duration.ofMillis(200), Duration.ofSeconds(2))));
    }

    private Receipt pay(String wallet, String operation, String messageId) {
        return wallets.get(wallet).withId(messageId).ask(reply -> new Pay(operation, reply));
    }

    @Override
    public void pay(Request request) {
        var _ = pay(request.wallet(), request.operation(), request.operation());
    }

    @Override
    public boolean topUp(Request request) {
        return wallets.get(request.wallet()).withId(request.operation()).tell(new TopUp(request.operation()));
    }

    @Override
    public void refund(Request request) {
        var _ = refunds.start(request.operation(), new Refund(request.wallet()))
                .signal("approval", new Approval("clerk"), "approval");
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
