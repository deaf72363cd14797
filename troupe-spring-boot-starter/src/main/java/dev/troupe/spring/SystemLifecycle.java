package dev.troupe.spring;

import dev.troupe.ActorSystem;
import java.util.List;
import org.springframework.context.SmartLifecycle;

/** Starts the actors' work before the web server does, and closes the system after it, while every bean still works. */
final class SystemLifecycle implements SmartLifecycle {
    /**
     * Lower than the phases of everything that sends to actors, such as web servers, message listeners and schedulers.
     * Higher than the phases of what actors use: connection factories are at 0 or lower.
     */
    private static final int PHASE = 1000;

    /** Something to do once all beans exist. */
    interface Step {
        void run();
    }

    private final ActorSystem system;
    private final SpringActors actors;
    private final List<Step> steps;
    private volatile boolean running;

    SystemLifecycle(ActorSystem system, SpringActors actors, List<Step> steps) {
        this.system = system;
        this.actors = actors;
        this.steps = steps;
    }

    @Override
    public void start() {
        if (system.isClosed()) {
            throw new IllegalStateException("The actor system " + system.name()
                    + " is closed, and cannot start again. Make a new application context.");
        }
        actors.tryEachClass();
        steps.forEach(Step::run);
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        system.close();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Spring's test framework pauses a cached context between test classes, and closing would be for good. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
