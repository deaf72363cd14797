package dev.troupe.spring;

import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/**
 * Makes actors whose dependencies Spring injects. The starter provides it as a bean. Any thread may call it.
 *
 * <!-- given: import org.springframework.context.annotation.Bean; import org.springframework.context.annotation.Configuration; interface Mailer { void send(String to); } -->
 * {@snippet :
 * record Greeter(Mailer mailer) implements Actor<String> {
 *     public void receive(Context<String> ctx, String address) {
 *         mailer.send(address);
 *     }
 * }
 *
 * @Configuration
 * class Actors {
 *     @Bean
 *     Pid<String> greeter(ActorSystem system, SpringActors actors) {
 *         return system.spawn("greeter", actors.factory(Greeter.class));
 *     }
 * }
 * }
 */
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
     *
     * @param actorClass a concrete class, whose constructor's parameters are beans
     * @return a factory that makes a new instance at each call, and so at each restart
     * @throws IllegalArgumentException if the class has a {@code @PreDestroy} method or is a {@code DisposableBean}, since
     *     Spring does not learn when an actor ends
     */
    public <A> Supplier<A> factory(Class<A> actorClass) {
        if (expectsToBeDestroyed(Objects.requireNonNull(actorClass, "The actor's class is null"))) {
            throw new IllegalArgumentException(
                    actorClass.getName() + " has a destroy method, which Spring never calls on an actor."
                            + " Release its resources in Actor.stopped, or keep them in a bean.");
        }
        classes.add(actorClass);
        return () -> beans.createBean(actorClass);
    }

    private static boolean expectsToBeDestroyed(Class<?> type) {
        return DisposableBean.class.isAssignableFrom(type)
                || Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
                        .anyMatch(method -> MergedAnnotations.from(method).isPresent("jakarta.annotation.PreDestroy"));
    }

    void tryEachClass() {
        classes.forEach(actorClass -> beans.destroyBean(beans.createBean(actorClass)));
    }
}
