package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Holds back stored mail, timers, runs and projections from the moment that an actor system is a bean, until the
 * application has started. No store can have been opened on that system yet, whoever defines the {@code Durable} bean.
 */
final class DeferredRecovery implements BeanPostProcessor, SystemLifecycle.Step {
    // Guarded by this.
    private final List<Durable.Deferral> deferrals = new ArrayList<>();
    private boolean started;

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ActorSystem system) {
            defer(system);
        }
        return bean;
    }

    private synchronized void defer(ActorSystem system) {
        if (!started) {
            deferrals.add(Durable.deferRecovery(system));
        }
    }

    @Override
    public synchronized void run() {
        started = true;
        deferrals.forEach(Durable.Deferral::close);
    }
}
