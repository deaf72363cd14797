package dev.troupe.testkit.cluster;

import dev.troupe.workflow.RunState;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What each release of a billing application offers its callers. */
interface Billing {
    /** Asks an account to apply an operation, and returns all that it has applied. */
    List<String> bill(String account, String operation);

    /** Tells an account of an operation. It applies that, and then the same after "reminder ", by a timer. */
    boolean note(String account, String operation);

    void startOrder(String id);

    boolean approve(String id);

    String result(String id, Duration timeout);

    RunState state(String id);

    int deadLetters();

    static List<String> append(List<String> log, String operation) {
        return Stream.concat(log.stream(), Stream.of(operation)).toList();
    }
}
