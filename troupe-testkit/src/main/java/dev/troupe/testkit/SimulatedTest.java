package dev.troupe.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A JUnit test whose method runs once per schedule, each time in a new {@link Simulation}. It may take that, its
 * {@code ActorSystem} and any number of {@link Probe}s as parameters. The first schedule that fails ends the test, and
 * reports its seed and its order of messages.
 *
 * <p>Each schedule has its own instance of the test class, like a repeated test. {@code @BeforeEach} and {@code
 * @AfterEach} methods run around each one, outside the simulation.
 *
 * {@snippet :
 * @SimulatedTest(schedules = 500)
 * void bothOrdersArrive(Simulation simulation, Probe<String> shop) {
 *     simulation.concurrently(() -> shop.pid().tell("tea"), () -> shop.pid().tell("milk"));
 *     assertEquals(Set.of("tea", "milk"), Set.copyOf(shop.next(2)));
 * }
 * }
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SimulationExtension.class)
@SuppressWarnings("exports") // only JUnit uses the extension
public @interface SimulatedTest {
    /** How many schedules to try. See {@link Simulation#explore}. */
    int schedules() default 200;

    /** Unless it is 0, the one schedule to replay. */
    long seed() default 0;

    /** The chance that a turn crashes. See {@link Simulation#injectCrashes}. */
    double crashChance() default 0;
}
