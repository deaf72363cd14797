package dev.troupe.telemetry;

import dev.troupe.ActorSystem;
import dev.troupe.core.cell.Attachment;
import dev.troupe.core.cell.SystemRuntime;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/**
 * Writes slow turns, crashes, restarts, dead letters, commits, shard moves and workflow outcomes to JDK Flight Recorder.
 * It watches the system only while a recording runs, however that was started, and costs nothing at other times.
 */
public final class ActorFlightEvents implements AutoCloseable {
    private final SystemRuntime systemRuntime;
    private final FlightLog log;
    private final FlightRecorderListener recordings = new FlightRecorderListener() {
        @Override
        public void recordingStateChanged(Recording changed) {
            follow();
        }
    };
    private final Attachment closer = new Attachment() {
        @Override
        public void afterActorsStop() {
            close();
        }
    };

    // Guarded by this.
    private boolean watching;
    private boolean closed;

    private ActorFlightEvents(SystemRuntime systemRuntime) {
        this.systemRuntime = systemRuntime;
        log = new FlightLog(systemRuntime);
    }

    /**
     * Makes a system's events available to recordings, until the system closes.
     *
     * @throws IllegalStateException if the system is closed
     */
    public static ActorFlightEvents attach(ActorSystem system) {
        var events = new ActorFlightEvents(SystemRuntime.of(system));
        events.systemRuntime.attach(events.closer);
        FlightRecorder.addListener(events.recordings);
        events.follow();
        return events;
    }

    private synchronized void follow() {
        boolean wanted = !closed
                && FlightRecorder.isInitialized()
                && FlightRecorder.getFlightRecorder().getRecordings().stream()
                        .anyMatch(recording -> recording.getState() == RecordingState.RUNNING);
        if (wanted && !watching) {
            log.start();
        } else if (watching && !wanted) {
            log.stop();
        }
        watching = wanted;
    }

    /** Writes no more events. */
    @Override
    public synchronized void close() {
        closed = true;
        FlightRecorder.removeListener(recordings);
        systemRuntime.detach(closer);
        follow();
    }
}
