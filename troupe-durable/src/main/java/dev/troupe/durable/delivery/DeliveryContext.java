package dev.troupe.durable.delivery;

import dev.troupe.durable.turn.NodeContext;
import dev.troupe.durable.type.EntityDefinition;

/** What the entities of one type on one node share in order to get their mail. */
public record DeliveryContext(
        NodeContext node, EntityDefinition type, OwnedShards shards, PendingWork pending, WakeUps wakeUps) {}
