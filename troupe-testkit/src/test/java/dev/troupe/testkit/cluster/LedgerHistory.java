package dev.troupe.testkit.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What the clients of some ledgers sent and saw, and the audit of that against what the ledgers hold in the end. */
final class LedgerHistory {
    private record Answer(String ledger, List<String> log) {}

    private record Order(String ledger, List<String> operations) {}

    private record Credit(String operation, String from, String to) {}

    private final Map<String, Set<String>> required = new TreeMap<>();
    private final Set<String> optional = new HashSet<>();
    private final Map<String, Integer> longestSeen = new HashMap<>();
    private final List<Answer> answers = new ArrayList<>();
    private final List<Order> orders = new ArrayList<>();
    private final List<Credit> credits = new ArrayList<>();

    /** The operation must be in the ledger exactly once. Any that is neither required nor allowed must not be. */
    void require(String ledger, String operation) {
        required.computeIfAbsent(ledger, _ -> new TreeSet<>()).add(operation);
    }

    /** The operation may be in a ledger at most once. */
    void allow(String operation) {
        optional.add(operation);
    }

    void forbid(String operation) {
        optional.remove(operation);
    }

    void requireTransfer(String operation, String from, String to) {
        require(from, operation);
        require(from, "receipt " + operation);
        require(to, "credit " + operation);
        credits.add(new Credit(operation, from, to));
    }

    /** One sender sent these in this order. */
    void requireOrder(String ledger, List<String> operations) {
        orders.add(new Order(ledger, operations));
    }

    /** Returns the length of the longest log that any client has been answered with. */
    int longestSeen(String ledger) {
        return longestSeen.getOrDefault(ledger, 0);
    }

    List<String> answered(String ledger, List<String> log) {
        answers.add(new Answer(ledger, log));
        longestSeen.merge(ledger, log.size(), Math::max);
        return log;
    }

    boolean isComplete(Map<String, List<String>> logs) {
        return required.entrySet().stream()
                .allMatch(ledger -> logs.get(ledger.getKey()).containsAll(ledger.getValue()));
    }

    void audit(Map<String, List<String>> logs) {
        logs.forEach((ledger, log) -> {
            assertThat(log).as("D4: %s applied each operation once", ledger).doesNotHaveDuplicates();
            Set<String> wanted = required.getOrDefault(ledger, Set.of());
            assertThat(log.stream().filter(operation -> wanted.contains(operation) || !optional.contains(operation)))
                    .as("D1, D3, C3: %s lost nothing, and applied nothing that failed", ledger)
                    .containsExactlyInAnyOrderElementsOf(wanted);
        });
        for (Answer answer : answers) {
            assertThat(logs.get(answer.ledger()).stream().limit(answer.log().size()))
                    .as("D2, C2: %s answered only with what it kept", answer.ledger())
                    .containsExactlyElementsOf(answer.log());
        }
        for (Order order : orders) {
            List<String> log = logs.get(order.ledger());
            assertThat(log.stream().filter(order.operations()::contains))
                    .as("G2: %s kept one sender's order", order.ledger())
                    .containsExactlyElementsOf(
                            order.operations().stream().filter(log::contains).toList());
        }
        for (Credit credit : credits) {
            List<String> sent = logs.get(credit.from());
            List<String> received = logs.get(credit.to());
            for (Credit other : credits) {
                if (other.from().equals(credit.from()) && other.to().equals(credit.to())) {
                    assertThat(received.indexOf("credit " + other.operation())
                                    < received.indexOf("credit " + credit.operation()))
                            .as("D4: %s and %s were credited in the order of their debits", other, credit)
                            .isEqualTo(sent.indexOf(other.operation()) < sent.indexOf(credit.operation()));
                }
            }
        }
    }
}
