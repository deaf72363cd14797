package dev.troupe.inspector.view;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.troupe.DeadLetter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The recent dead letters, of one reason or of all. */
record DeadLettersView(Map<DeadLetter.Reason, Long> reasons, List<Rows.Letter> letters) {
    private static final int ROWS = 100;

    static DeadLettersView of(ViewContext context, RequestParameters query) {
        String reason = query.get("reason");
        return new DeadLettersView(
                context.systemRuntime.mailContext().deadLetters().recent().stream()
                        .collect(groupingBy(DeadLetter::reason, TreeMap::new, counting())),
                context.deadLetters(
                        letter -> reason.isEmpty() || letter.reason().name().equals(reason), ROWS));
    }
}
