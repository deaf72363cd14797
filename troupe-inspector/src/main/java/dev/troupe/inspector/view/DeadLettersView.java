package dev.troupe.inspector.view;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.troupe.DeadLetter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The recent dead letters, of one reason or of all, newest first. */
record DeadLettersView(Map<DeadLetter.Reason, Long> reasons, Paged<Rows.Letter> letters) {
    static DeadLettersView of(ViewContext context, RequestParameters query) {
        List<DeadLetter.Reason> reasons = query.choice("reason", DeadLetter.Reason.values());
        List<DeadLetter> recent =
                context.systemRuntime.mailContext().deadLetters().recent();
        List<DeadLetter> wanted = recent.reversed().stream()
                .filter(letter -> reasons.contains(letter.reason()))
                .toList();
        return new DeadLettersView(
                recent.stream().collect(groupingBy(DeadLetter::reason, TreeMap::new, counting())),
                Paged.of(
                        wanted, query.number("after"), Paged.SIZE, letter -> Rows.Letter.of(letter, context.contents)));
    }
}
