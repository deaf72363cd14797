package dev.troupe.durable.projection;

import dev.troupe.durable.Projector;
import java.util.List;

/** A {@link Projector}, whose effects are stored apart from the projection's position. */
record PlainReadModel(Projector<Object> projector) implements ReadModel {
    @Override
    public FeedProgress resume(Checkpoint.Saved saved) {
        return saved.progress();
    }

    @Override
    public int groupSize(List<FeedItem> items) {
        return projector instanceof Projector.Batched
                ? Math.max(1, FeedItem.leadingEvents(items).size())
                : 1;
    }

    @Override
    public int apply(List<FeedItem> group, Pace pace) throws Exception {
        if (group.size() > 1 && projector instanceof Projector.Batched<Object> batched) {
            batched.handleAll(FeedItem.leadingEvents(group));
            return group.size();
        }
        switch (group.getFirst()) {
            case FeedItem.Skipped _ -> {}
            case FeedItem.Reset _ -> projector.reset();
            case FeedItem.Event item -> projector.handle(item.event());
            case FeedItem.Deletion item -> projector.deleted(item.id(), item.version());
        }
        return 1;
    }

    @Override
    public boolean canReset() {
        return ReadModel.overrides(projector, Projector.class, "reset");
    }
}
