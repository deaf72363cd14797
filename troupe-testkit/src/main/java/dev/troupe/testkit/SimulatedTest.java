package dev.troupe.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A JUnit test whose method runs once per schedule, each time in a new {@link Simulation}. It may take that, its
 * {@code ActorSystem} and any number of {@link Probe}s as parameters. The first schedule that fails ends the test, and
 * reports its seed and its order of messages.
 *
 * <p>{@code @BeforeEach} and {@code @AfterEach} methods run once, outside the simulations, so the method must make all
 * the state that it changes.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(SimulationExtension.class)
public @interface SimulatedTest {
    /** How many schedules to try. See {@link Simulation#explore}. */
    int schedules() default 200;

    /** Unless it is 0, the one schedule to replay. */
    long seed() default 0;

    /** The chance that a turn crashes. See {@link Simulation#injectCrashes}. */
    double crashChance() default 0;
}
