package dev.troupe.durable.projection;

import dev.troupe.durable.Projected;
import java.util.List;

/** One step of a projection, which is usually one thing that its projector is told. */
sealed interface FeedItem {
    /** Returns the projection's position once this is done. */
    FeedPosition after();

    record Reset() implements FeedItem {
        @Override
        public FeedPosition after() {
            return FeedPosition.START;
        }
    }

    record Event(Projected<Object> event, FeedPosition after) implements FeedItem {}

    record Deletion(String id, String version, FeedPosition after) implements FeedItem {}

    /** Passes over links that lead to no event, or what an operator has asked to skip. The projector is not called. */
    record Skipped(FeedPosition after) implements FeedItem {}

    /** Returns the events that a list of items starts with. */
    static List<Projected<Object>> leadingEvents(List<FeedItem> items) {
        return items.stream()
                .takeWhile(Event.class::isInstance)
                .map(item -> ((Event) item).event())
                .toList();
    }
}
