package dev.troupe.benchmarks.simulation;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.benchmarks.harness.Contender;
import dev.troupe.benchmarks.harness.Row;
import dev.troupe.benchmarks.harness.Suite;
import dev.troupe.benchmarks.harness.Target;
import dev.troupe.benchmarks.harness.Unit;
import dev.troupe.testkit.SimulatedProcess;
import dev.troupe.testkit.Simulation;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflows;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;

/** Whole simulated tests per second, each with its own systems and store. */
public final class Simulations implements Suite {
    private record Add(int amount, Reply<Integer> balance) {}

    private record Order(int price) {}

    private record Approval() {}

    private static final class Account implements Actor<Add> {
        private int balance;

        @Override
        public void receive(Context<Add> ctx, Add add) {
            balance += add.amount();
            add.balance().send(balance);
        }
    }

    /** Each fork calls this. */
    public Simulations() {}

    @Override
    public String name() {
        return "simulation";
    }

    @Override
    public List<Row> rows() {
        return List.of(
                row("schedules", "Two callers, eleven asks", 100, Simulations::deposits)
                        .targets(Target.figure(1_000), Target.NONE),
                row("two-days", "A workflow that waits two days, with up to three kills", 10, Simulations::checkout)
                        .warmupTimes(2));
    }

    private static Row row(String name, String title, int schedules, Simulation.Scenario scenario) {
        return Row.of(
                name, title + ": schedules", Unit.PER_SECOND, List.of(new Contender.Repeated("troupe", () -> () -> {
                    Simulation.explore(schedules, scenario);
                    return schedules;
                })));
    }

    private static void deposits(Simulation simulation) {
        Pid<Add> account = simulation.system().spawn(Account::new);
        Simulation.Client caller = () -> {
            for (int i = 0; i < 5; i++) {
                account.<Integer>ask(reply -> new Add(1, reply));
            }
        };
        simulation.concurrently(caller, caller);
        check(account.<Integer>ask(reply -> new Add(0, reply)) == 10);
    }

    private static void checkout(Simulation simulation) {
        var charged = new HashSet<String>();
        var shop = SimulatedProcess.start(
                simulation,
                (_, durable) -> Workflows.register(durable, "checkout", Order.class, Boolean.class, (flow, _) -> {
                    flow.run(Step.of("pay", Boolean.class, charged::add));
                    return flow.awaitSignal("approval", Approval.class, Duration.ofDays(2))
                            .isPresent();
                }));
        shop.killAtRandom(3, 40);
        shop.run(checkout -> checkout.start("order", new Order(10)));
        boolean approved = shop.call(checkout -> checkout.get("order").result(Duration.ofDays(3)));
        check(!approved && charged.size() == 1);
    }

    private static void check(boolean right) {
        if (!right) {
            throw new IllegalStateException("The result is wrong");
        }
    }
}
