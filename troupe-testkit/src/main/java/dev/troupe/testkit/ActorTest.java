package dev.troupe.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A JUnit test with a {@link TestKit} of its own, which fails it on an unexpected crash or dead letter, or a message
 * that changed. The method, and its {@code @BeforeEach} and {@code @AfterEach} methods, may take the {@code TestKit},
 * its {@code ActorSystem} and any number of {@link Probe}s as parameters.
 *
 * {@snippet :
 * @ActorTest
 * void greets(ActorSystem system, Probe<String> probe) {
 *     Pid<String> greeter = system.spawn(() -> (ctx, name) -> probe.pid().tell("Hello, " + name));
 *     greeter.tell("Ada");
 *     probe.expect("Hello, Ada");
 * }
 * }
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(TestKitExtension.class)
public @interface ActorTest {
    /** Whether time moves only with {@link TestKit#advance}. */
    boolean manualClock() default false;
}
