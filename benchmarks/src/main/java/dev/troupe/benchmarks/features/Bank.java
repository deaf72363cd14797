package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Answer;
import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Transfers between accounts. The payer asks the payee to take the money, and does nothing else until it has. The payee
 * always has the higher number, so there is no deadlock. An operation is one transfer.
 */
final class Bank implements Workload {
    private static final int TRANSFERS = 50_000;

    private sealed interface Message {}

    private record Pay(Ref<Message> payee, long amount) implements Message {}

    private record Credit(long amount, Answer<Message> answer) implements Message {}

    private record Credited() implements Message {}

    private record Audit(int number) implements Message {}

    private final Tally tally = new Tally();
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Ref<Message>> accounts;
    private long weightedBalance; // the sum of each account's number times its balance

    Bank(Engine engine, int size) {
        accounts = Stream.generate(() -> engine.<Message>spawn(Account::new))
                .limit(size)
                .toList();
    }

    @Override
    public long batch() throws InterruptedException {
        for (int i = 0; i < TRANSFERS; i++) {
            int payer = random.nextInt(accounts.size() - 1);
            int payee = random.nextInt(payer + 1, accounts.size());
            long amount = random.nextLong(1000);
            weightedBalance += (payee - payer) * amount;
            accounts.get(payer).tell(new Pay(accounts.get(payee), amount));
        }
        tally.await(TRANSFERS, TRANSFERS);
        for (int number = 0; number < accounts.size(); number++) {
            accounts.get(number).tell(new Audit(number));
        }
        tally.await(accounts.size(), weightedBalance);
        return TRANSFERS;
    }

    private final class Account implements Handler<Message> {
        private long balance;
        private boolean paying; // Troupe waits within the turn, so only Pekko ever stashes

        @Override
        public void receive(Scope<Message> scope, Message message) throws Exception {
            switch (message) {
                case Credited _ -> {
                    paying = false;
                    tally.report(1);
                    scope.unstashAll();
                }
                case Message _ when paying -> scope.stash(message);
                case Pay(Ref<Message> payee, long amount) -> {
                    balance -= amount;
                    paying = true;
                    scope.ask(payee, answer -> new Credit(amount, answer));
                }
                case Credit(long amount, Answer<Message> answer) -> {
                    balance += amount;
                    answer.send(new Credited());
                }
                case Audit(int number) -> tally.report(number * balance);
            }
        }
    }
}
