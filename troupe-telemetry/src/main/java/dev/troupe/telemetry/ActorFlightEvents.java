package dev.troupe.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemExtension;
import dev.troupe.core.spi.SystemRuntime;
import java.util.concurrent.atomic.AtomicLong;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/**
 * Writes slow turns, crashes, restarts, dead letters, commits, shard moves and workflow outcomes to JDK Flight
 * Recorder. It watches the system only while a recording runs, however that was started, and costs nothing at other
 * times.
 *
 * {@snippet :
 * var system = ActorSystem.create("shop");
 * ActorFlightEvents.attach(system); // then: jcmd PID JFR.start duration=60s filename=shop.jfr
 * }
 */
public final class ActorFlightEvents implements AutoCloseable {
    private final SystemRuntime systemRuntime;
    private final FlightEventWriter writer;
    private final AtomicLong checks = new AtomicLong();
    private final FlightRecorderListener recordings = new FlightRecorderListener() {
        @Override
        public void recordingStateChanged(Recording changed) {
            follow();
        }
    };
    private final SystemExtension closer = new SystemExtension() {
        @Override
        public void afterActorsStop() {
            close();
        }
    };

    // Guarded by this.
    private long lastApplied;
    private boolean watching;
    private boolean closed;

    private ActorFlightEvents(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
        writer = new FlightEventWriter(systemRuntime);
    }

    /**
     * Makes a system's events available to recordings, until the system closes.
     *
     * @return a handle whose {@link #close} detaches it sooner
     * @throws IllegalStateException if the system is closed
     */
    public static ActorFlightEvents attach(ActorSystem system) {
        var events = new ActorFlightEvents(SystemRuntime.of(system));
        events.systemRuntime.attach(events.closer);
        FlightRecorder.addListener(events.recordings);
        events.follow();
        return events;
    }

    /**
     * Watches the system if a recording runs. Flight Recorder may call its listeners under its own lock, so it is asked
     * outside this object's lock. Of two calls that overlap, the one that began later has the newer answer.
     */
    private void follow() {
        long check = checks.incrementAndGet();
        boolean recording = FlightRecorder.isInitialized()
                && FlightRecorder.getFlightRecorder().getRecordings().stream()
                        .anyMatch(each -> each.getState() == RecordingState.RUNNING);
        synchronized (this) {
            if (check > lastApplied) {
                lastApplied = check;
                setWatching(recording && !closed);
            }
        }
    }

    private synchronized void setWatching(boolean wanted) {
        if (wanted && !watching) {
            writer.start();
        } else if (watching && !wanted) {
            writer.stop();
        }
        watching = wanted;
    }

    /** Writes no more events. A system that closes does not need this. */
    @Override
    public void close() {
        FlightRecorder.removeListener(recordings);
        systemRuntime.detach(closer);
        synchronized (this) {
            closed = true;
            setWatching(false);
        }
    }
}
