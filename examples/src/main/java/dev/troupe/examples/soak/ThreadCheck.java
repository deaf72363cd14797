package dev.troupe.examples.soak;

import dev.troupe.ActorSystem;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Notices a thread of this process that something thrown has ended, and a runtime loop that only fails (G11). */
final class ThreadCheck implements Thread.UncaughtExceptionHandler {
    private final ActorSystem system;
    private final List<String> deaths = new CopyOnWriteArrayList<>();

    /** It watches all threads, virtual ones too, from now on. */
    ThreadCheck(ActorSystem system) {
        this.system = system;
        Thread.setDefaultUncaughtExceptionHandler(this);
    }

    @Override
    public void uncaughtException(Thread thread, Throwable cause) {
        deaths.add(thread + " died of " + cause.getClass().getName());
        cause.printStackTrace();
    }

    List<String> problems() {
        return Stream.concat(deaths.stream(), system.livenessProblems().stream())
                .toList();
    }
}
