package dev.troupe.inspector.action;

import static dev.troupe.core.spi.log.Paths.quote;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.troupe.Pid;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Projection;
import dev.troupe.durable.spi.ControlMessage;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.TypeInspection.MessageKey;
import dev.troupe.inspector.action.Actions.Action;
import dev.troupe.inspector.view.RequestRefusedException;
import dev.troupe.inspector.view.StoredTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** The actions on stored messages and projections. This class is loaded only if {@code troupe-durable} is there. */
record StoreActions(SystemRuntime systemRuntime) {
    private static final List<String> MESSAGES = List.of("type", "id", "all", "entity", "confirm");

    Map<String, Action> byName() {
        return Map.of(
                "dead-letters/redeliver",
                new Action(MESSAGES, request -> letters(request, DurableEntities::redeliver)),
                "dead-letters/discard",
                new Action(MESSAGES, request -> letters(request, DurableEntities::discard)),
                "mail/discard",
                new Action(MESSAGES, this::discardMail),
                "projections/rebuild",
                new Action(List.of("name"), this::rebuild),
                "projections/skip",
                new Action(List.of("name", "stalledAt"), this::skip));
    }

    private HostedType type(ActionRequest request) {
        return StoredTypes.named(StoredTypes.all(systemRuntime), HostedType::name, "type", request.text("type"));
    }

    private Plan letters(ActionRequest request, BiPredicate<DurableEntities<?>, Long> change) {
        HostedType type = type(request);
        if (!request.isForAll("entity", "confirm")) {
            long id = request.number("id");
            String target = "dead letter " + id + " of " + type.name();
            return Plan.always(target, () -> {
                if (!change.test(type.entities(), id)) {
                    throw new RequestRefusedException(404, "There is no " + target + ".");
                }
            });
        }
        String entity = request.has("entity") ? request.text("entity") : "";
        return Plan.<MessageKey>ofAll(
                last -> type.inspection().deadLetters(entity, last == null ? 0 : last.id(), Plan.PAGE),
                _ -> true,
                key -> "dead letter " + key.id() + " of " + type.name() + " " + quote(key.entity()),
                key -> change.test(type.entities(), key.id()));
    }

    private Plan discardMail(ActionRequest request) {
        HostedType type = type(request);
        if (!request.isForAll("confirm")) {
            var key = new MessageKey(request.text("entity"), request.number("id"));
            Plan.Change change = discard(type, key.entity(), List.of(key.id()));
            if (type.inspection().message(key) == null) {
                throw new RequestRefusedException(404, "There is no " + change.target() + " in the store.");
            }
            return Plan.of(change);
        }
        String entity = request.has("entity") ? request.text("entity") : "";
        return Plan.<MessageKey>ofAll(
                last -> type.inspection().mail(entity, last == null ? new MessageKey("", 0) : last, Plan.PAGE),
                _ -> true,
                keys -> keys.stream()
                        .collect(groupingBy(MessageKey::entity, LinkedHashMap::new, mapping(MessageKey::id, toList())))
                        .entrySet()
                        .stream()
                        .map(ids -> discard(type, ids.getKey(), ids.getValue()))
                        .toList());
    }

    @SuppressWarnings("unchecked") // every durable entity takes control messages
    private static Plan.Change discard(HostedType type, String entity, List<Long> ids) {
        var pid = (Pid<Object>) type.entities().get(entity);
        String messages = ids.size() == 1
                ? "message " + ids.getFirst()
                : ids.size() + " messages from " + ids.getFirst() + " to " + ids.getLast();
        return new Plan.Change(
                messages + " of " + type.name() + " " + quote(entity),
                ids.size(),
                () -> pid.<Integer>ask(reply -> new ControlMessage.DiscardMail(ids, reply)));
    }

    private Projection projection(ActionRequest request) {
        return StoredTypes.named(
                StoredTypes.projections(systemRuntime), Projection::name, "projection", request.text("name"));
    }

    private Plan rebuild(ActionRequest request) {
        Projection projection = projection(request);
        return Plan.always("projection " + quote(projection.name()), projection::rebuild);
    }

    private Plan skip(ActionRequest request) {
        Projection projection = projection(request);
        String event = request.text("stalledAt");
        return Plan.of("projection " + quote(projection.name()) + " at " + quote(event), () -> projection.skip(event));
    }
}
