package dev.troupe.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.stereotype.Component;

/**
 * Registers a {@code Workflow<I, O>} bean as a workflow, and makes a {@code Workflows<I, O>} bean to inject. That bean's
 * name is this bean's name with {@code Runs} appended. Put the annotation on a class, which becomes a component, or on
 * a {@code @Bean} method.
 *
 * {@snippet :
 * @WorkflowBean(name = "welcome")
 * class Welcome implements Workflow<String, Void> {
 *     public Void run(WorkflowContext flow, String address) {
 *         flow.sleep("first day", Duration.ofDays(1));
 *         flow.run(Step.of("greet", key -> IO.println("Hello, " + address)));
 *         return null;
 *     }
 * }
 * }
 *
 * <p>All runs share the one instance, so its fields should hold only its dependencies. The workflow has the default
 * settings. For other settings, return {@code Workflows.register(durable, ...)} from a {@code @Bean} method instead.
 */
@Documented
@Component
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@SuppressWarnings("exports") // only Spring reads @Component
public @interface WorkflowBean {
    /**
     * Names the workflow.
     *
     * @return the name under which its runs are stored, which must never change
     */
    String name();
}
