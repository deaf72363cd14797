package dev.troupe.inspector.watch;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.thread.RuntimeLoop;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps the crashes of a system at all times, and a {@link Recording} for as long as a page is open. */
public final class SystemWatcher implements AutoCloseable {
    // Each recording has one thread, which also ends it. Without a recording, only crashes are observed.
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration LINGER = Duration.ofSeconds(30); // longer than a page rests after a search

    private final SystemRuntime systemRuntime;
    private final boolean contents;
    private final Duration linger;
    private final CrashLog crashes = new CrashLog();

    // Guarded by this.
    private @Nullable Recording recording;
    private @Nullable Thread recorder;
    private @Nullable Runnable endCrashLog;
    private long lastLookNanos;

    /** Creates a watch that does nothing until it is opened. */
    public SystemWatcher(SystemRuntime systemRuntime, boolean contents) {
        this(systemRuntime, contents, LINGER);
    }

    SystemWatcher(SystemRuntime systemRuntime, boolean contents, Duration linger) {
        this.systemRuntime = systemRuntime;
        this.contents = contents;
        this.linger = linger;
    }

    /** Begins to keep crashes. */
    public synchronized void open() {
        endCrashLog = systemRuntime.observeCrashes(crashes);
    }

    /** Returns the system. */
    public SystemRuntime systemRuntime() {
        return systemRuntime;
    }

    /** Returns whether the contents of messages may be shown. */
    public boolean showsContents() {
        return contents;
    }

    /** Returns the crashes since it was opened. */
    public CrashLog crashes() {
        return crashes;
    }

    /** Returns the recording, which this starts or prolongs. Starting it blocks for one visit to every actor. */
    public synchronized Recording look() {
        lastLookNanos = System.nanoTime();
        if (recording == null) {
            var started = new Recording(systemRuntime, contents);
            recording = started;
            recorder = Thread.ofPlatform().daemon().name("troupe-inspector").start(() -> record(started));
        }
        return recording;
    }

    private void record(Recording current) {
        try (current) {
            RuntimeLoop.run(systemRuntime.mailContext().scheduler(), "the inspector", this::goesOn, () -> {
                LockSupport.parkNanos(TICK.toNanos());
                current.tick();
            });
        }
    }

    private synchronized boolean goesOn() {
        if (endCrashLog == null || System.nanoTime() - lastLookNanos > linger.toNanos()) {
            recording = null;
            recorder = null;
        }
        return recording != null;
    }

    @Override
    public void close() {
        Thread last;
        synchronized (this) {
            if (endCrashLog != null) {
                endCrashLog.run();
                endCrashLog = null;
            }
            last = recorder;
        }
        if (last != null) {
            LockSupport.unpark(last);
            try {
                last.join(TICK); // it may be in a message's toString, which is user code
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
