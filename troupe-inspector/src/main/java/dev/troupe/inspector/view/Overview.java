package dev.troupe.inspector.view;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.inspector.watch.Activity;
import dev.troupe.inspector.watch.Recording;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The charts, and the actors and types that stand out. */
record Overview(
        List<Recording.Second> points,
        List<Busy> busiest,
        List<Rows.Actor> fullest,
        List<Type> types,
        List<Rows.Crash> crashes) {
    private static final int ROWS = 7;

    record Busy(Rows.Actor actor, double rate, double busy) {}

    record Type(String name, String shortName, long actors, long backlog, double rate) {}

    private record Load(LocalActor<?> actor, int backlog) {}

    static Overview of(ViewContext context, RequestParameters query) {
        return new Overview(
                context.recording.seconds(),
                busiest(context, query.get("by").equals("time")),
                fullest(context),
                types(context.recording),
                context.crashes(_ -> true, ROWS));
    }

    private static List<Busy> busiest(ViewContext context, boolean byTime) {
        Comparator<Activity> order = byTime
                ? comparingDouble(Activity::busy).thenComparingDouble(Activity::rate)
                : comparingDouble(Activity::rate).thenComparingDouble(Activity::busy);
        return context.recording.activity().stream()
                .sorted(order.reversed())
                .limit(ROWS)
                .map(each -> new Busy(Rows.Actor.of(each.actor()), each.rate(), each.busy()))
                .toList();
    }

    /** The census may be seconds old, but a mailbox that has filled since most likely has an actor in a turn. */
    private static List<Rows.Actor> fullest(ViewContext context) {
        return Stream.concat(context.inTurns(), context.recording.census().fullest().stream())
                .distinct()
                .map(actor -> new Load(actor, actor.backlog()))
                .sorted(comparingInt(Load::backlog).reversed())
                .limit(ROWS)
                .map(load -> Rows.Actor.of(load.actor()))
                .filter(actor -> actor.backlog() > 0)
                .toList();
    }

    private static List<Type> types(Recording recording) {
        return recording.census().backlogs().entrySet().stream()
                .map(entry -> new Type(
                        entry.getKey().name(),
                        DisplayText.shorten(entry.getKey().name()),
                        entry.getValue().getCount(),
                        entry.getValue().getSum(),
                        recording.rate(entry.getKey())))
                .sorted(comparingLong(Type::actors).reversed().thenComparing(Type::name))
                .toList();
    }
}
