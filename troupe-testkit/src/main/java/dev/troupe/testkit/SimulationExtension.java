package dev.troupe.testkit;

import java.lang.reflect.Method;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/** The JUnit extension behind {@link SimulatedTest}. It is of no use without that annotation. */
public final class SimulationExtension implements ParameterResolver, InvocationInterceptor {
    /** JUnit calls this. */
    public SimulationExtension() {}

    private static boolean supplies(Class<?> type) {
        return type == Simulation.class || TestKitExtension.supplies(type);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return supplies(parameter.getParameter().getType())
                && context.getTestMethod().equals(Optional.of(parameter.getDeclaringExecutable()));
    }

    @Override
    public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null; // JUnit resolves parameters once, and each schedule replaces them
    }

    @Override
    public void interceptTestMethod(
            Invocation<@Nullable Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
        Method method = call.getExecutable();
        SimulatedTest settings =
                AnnotationSupport.findAnnotation(method, SimulatedTest.class).orElseThrow();
        Simulation.Scenario scenario = simulation -> {
            simulation.injectCrashes(settings.crashChance());
            Object[] arguments = call.getArguments().toArray();
            Class<?>[] types = method.getParameterTypes();
            for (int i = 0; i < types.length; i++) {
                if (supplies(types[i])) {
                    arguments[i] = TestKitExtension.argument(types[i], simulation);
                }
            }
            ReflectionSupport.invokeMethod(method, context.getRequiredTestInstance(), arguments);
        };
        if (settings.seed() == 0) {
            Simulation.explore(settings.schedules(), scenario);
        } else {
            Simulation.replay(settings.seed(), scenario);
        }
    }
}
