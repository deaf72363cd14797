package dev.troupe.spring;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;

/** Makes actors whose dependencies Spring injects. Any thread may call it. */
public final class SpringActors {
    private final AutowireCapableBeanFactory beans;
    private final Set<Class<?>> classes = ConcurrentHashMap.newKeySet();

    SpringActors(AutowireCapableBeanFactory beans) {
        this.beans = beans;
    }

    /**
     * Returns a factory for {@code spawn}, {@code Props.of} or {@code EntityType.of}. It makes each instance as Spring
     * makes a prototype bean, so constructor injection, {@code @Value} and {@code @Transactional} all work. The class
     * needs no annotation, and should not be a component: a singleton would share its state between actors.
     *
     * <p>If this is called while the application starts, one instance is made and destroyed as a trial once all beans
     * exist, so that a missing dependency fails the start. Later, it is a crash for the actor's supervisor.
     */
    public <A> Supplier<A> factory(Class<A> actorClass) {
        classes.add(Objects.requireNonNull(actorClass, "The actor's class is null"));
        return () -> beans.createBean(actorClass);
    }

    void tryEachClass() {
        classes.forEach(actorClass -> beans.destroyBean(beans.createBean(actorClass)));
    }
}
