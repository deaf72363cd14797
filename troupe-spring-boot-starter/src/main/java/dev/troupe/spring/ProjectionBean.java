package dev.troupe.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.stereotype.Component;

/**
 * Runs a {@code Projector<E>} or {@code SqlProjector<E>} bean as a projection, and makes a {@code Projection} bean to
 * inject. That bean's name is this bean's name with {@code Projection} appended. Put the annotation on a class, which
 * becomes a component, or on a {@code @Bean} method.
 *
 * {@snippet :
 * record Added(long cents) {}
 *
 * @ProjectionBean(name = "revenue", entityType = "carts", inMemory = true)
 * class Revenue implements Projector<Added> {
 *     final AtomicLong cents = new AtomicLong();
 *
 *     public void handle(Projected<Added> stored) {
 *         cents.addAndGet(stored.event().cents());
 *     }
 * }
 * }
 *
 * <p>An {@code SqlProjector} runs as {@code Durable.projectInTransaction} does, on the application's primary {@code
 * DataSource}. A {@code Projector} runs as {@code projectOnDisk} does, or as {@code projectInMemory}.
 */
@Documented
@Component
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@SuppressWarnings("exports") // only Spring reads @Component
public @interface ProjectionBean {
    /**
     * Names the projection.
     *
     * @return the name under which its position is stored
     */
    String name();

    /**
     * Chooses the entity type whose events it reads.
     *
     * @return the name that an {@code EntityType} bean was given in {@code EntityType.of}
     */
    String entityType();

    /**
     * Says whether the read model is held in memory.
     *
     * @return true to begin at the first event each time that the application starts, on every node
     */
    boolean inMemory() default false;
}
