package dev.troupe.core.schedule;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets the runtime finish one of its own steps when the heap is full (G11). A step that cannot be abandoned half-way
 * catches the {@link OutOfMemoryError}, calls {@link #awaitMemory} and tries again.
 *
 * <p>The JVM holds one block in reserve, which the first such step releases. No turn begins until it is back, so it serves
 * the runtime's steps and does not feed a leak. While the heap is full, each turn thus crashes and each crash is handled,
 * until it is the turn of the actor whose state fills the heap.
 */
public final class MemoryReserve {
    private static final long PAUSE_NANOS = 10_000_000;

    /** G1 allocates only from wholly free regions, and a region is 1/2048 of the heap, from 1 to 32 MiB. */
    private static final int BYTES = Math.clamp(Runtime.getRuntime().maxMemory() / 2048, 1 << 20, 32 << 20) - 1024;

    private static volatile byte @Nullable [] reserve;

    private static volatile boolean released;

    private MemoryReserve() {}

    /** Sets the reserve aside, unless it is there already or the heap has no room to spare. */
    public static void restore() {
        Runtime jvm = Runtime.getRuntime();
        if (reserve == null && jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory() > 4L * BYTES) {
            setAside();
        }
    }

    /** Takes the reserve back if it has been released, and throws {@link OutOfMemoryError} if there is no room for it. */
    public static void reclaim() {
        if (released) {
            setAside();
        }
    }

    private static void setAside() {
        var block = new byte[BYTES];
        released = false; // first, so that a release in between is not forgotten
        reserve = block;
    }

    /**
     * Initializes classes, with those nested in them, that will be needed when there is no memory to load them. A class
     * whose initializer runs out of memory is unusable for good.
     */
    public static void preload(Class<?>... classes) {
        for (Class<?> outer : classes) {
            for (Class<?> member : outer.getNestMembers()) {
                try {
                    Class.forName(member.getName(), true, member.getClassLoader());
                } catch (ClassNotFoundException e) {
                    throw new AssertionError("It has just been loaded", e);
                }
            }
        }
    }

    /** Releases the reserve, and returns false if it was gone already. */
    public static boolean release() {
        if (reserve == null) {
            return false;
        }
        reserve = null;
        released = true;
        return true;
    }

    /** Releases the reserve, or if that is gone, pauses. It never throws. */
    public static void awaitMemory() {
        if (release()) {
            return;
        }
        try {
            LockSupport.parkNanos(PAUSE_NANOS);
        } catch (OutOfMemoryError _) {
            // A virtual thread needs memory to park. The collection that failed was pause enough.
        }
    }
}
