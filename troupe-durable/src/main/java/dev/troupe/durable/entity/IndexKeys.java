package dev.troupe.durable.entity;

import dev.troupe.durable.recovery.LoadedState;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.IndexEntries;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.type.IndexDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys of one loaded entity in its type's indexes. It writes a key only when that changes (D12). Turn owner only. */
final class IndexKeys {
    private static final Logger log = LoggerFactory.getLogger(IndexKeys.class);

    private final Address address;
    private final List<IndexDefinition> indexes;
    private final @Nullable String[] keys; // as last computed; one that cannot be stored has no row

    private IndexKeys(Address address, List<IndexDefinition> indexes) {
        this.address = address;
        this.indexes = indexes;
        keys = new String[indexes.size()];
    }

    /**
     * Computes the keys of a state that has just been loaded, and corrects the rows that differ. So loading an entity also
     * enters it into an index that is new. A key that cannot be stored leaves the entity out, since it has no turn to fail.
     * It blocks on the store.
     */
    static IndexKeys reconcile(Entity entity, LoadedState loaded) {
        Address address = entity.address();
        var known = new IndexKeys(address, entity.type.indexes());
        if (loaded.number() == 0) {
            return known;
        }
        var stored = new HashMap<String, String>();
        entity.node
                .reader()
                .read(IndexEntries.OF_ENTITY, address.type(), address.id())
                .forEach(row -> stored.put(row.getKey(), row.getValue()));
        Effects effects = entity.newEffects();
        for (int i = 0; i < known.keys.length; i++) {
            IndexDefinition index = known.indexes.get(i);
            String key = null;
            try {
                known.keys[i] = index.key().apply(loaded.state());
                key = checked(index, known.keys[i]);
            } catch (RuntimeException e) {
                if (entity.node.logLimit().allows()) {
                    log.error("{} is left out of the index {}", address.path(), index.name(), e);
                }
            }
            if (!Objects.equals(key, stored.get(index.name()))) {
                effects.add(IndexEntries.set(address, index.name(), key));
            }
        }
        entity.submit(effects);
        return known;
    }

    /** Adds the keys that a turn has changed to its effects. It runs user code, and what it throws crashes the turn. */
    void update(Object state, Effects effects) {
        for (int i = 0; i < keys.length; i++) {
            IndexDefinition index = indexes.get(i);
            String key = index.key().apply(state);
            if (!Objects.equals(key, keys[i])) {
                effects.add(IndexEntries.set(address, index.name(), checked(index, key)));
                keys[i] = key;
            }
        }
    }

    private static @Nullable String checked(IndexDefinition index, @Nullable String key) {
        return key == null || key.isEmpty() ? key : Address.check(key, "key of the index " + index.name());
    }
}
