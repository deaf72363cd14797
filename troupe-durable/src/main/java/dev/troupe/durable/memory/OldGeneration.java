package dev.troupe.durable.memory;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Optional;

/** Tells how full the collector has left the part of the heap that holds long-lived objects. Its caller holds a lock. */
final class OldGeneration {
    // The pools of young objects do not support a usage threshold, since they fill and empty all the time.
    private static final Optional<MemoryPoolMXBean> POOL = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .reduce((_, older) -> older);

    private long lastUsed;

    /** Returns the fraction in use after the latest collection, or 0 if there has been none since the last call. */
    double usageAfterNewCollection() {
        MemoryUsage usage = POOL.map(MemoryPoolMXBean::getCollectionUsage).orElse(null);
        if (usage == null || usage.getUsed() == lastUsed) {
            return 0;
        }
        lastUsed = usage.getUsed();
        return (double) lastUsed
                / (usage.getMax() > 0 ? usage.getMax() : Runtime.getRuntime().maxMemory());
    }
}
