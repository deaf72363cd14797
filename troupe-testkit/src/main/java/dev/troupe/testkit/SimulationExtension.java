package dev.troupe.testkit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The JUnit extension behind {@link SimulatedTest}. Each schedule is a test of its own to JUnit, which therefore gives it
 * a new instance, and runs the set-up and every other extension afresh.
 */
final class SimulationExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), SimulatedTest.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        SimulatedTest settings = AnnotationSupport.findAnnotation(context.getTestMethod(), SimulatedTest.class)
                .orElseThrow();
        var failed = new AtomicBoolean();
        return (settings.seed() == 0 ? Simulation.seeds(settings.schedules()) : LongStream.of(settings.seed()))
                .takeWhile(_ -> !failed.get())
                .mapToObj(seed -> new Schedule(seed, settings.crashChance(), failed));
    }

    private record Schedule(long seed, double crashChance, AtomicBoolean failed)
            implements TestTemplateInvocationContext, ParameterResolver, InvocationInterceptor, TestWatcher {
        private static boolean supplies(Class<?> type) {
            return type == Simulation.class || TestKitExtension.supplies(type);
        }

        @Override
        public String getDisplayName(int invocationIndex) {
            return "seed " + seed;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return supplies(parameter.getParameter().getType())
                    && context.getTestMethod().equals(Optional.of(parameter.getDeclaringExecutable()));
        }

        @Override
        public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return null; // the simulation has yet to start, and replaces it then
        }

        @Override
        public void interceptTestTemplateMethod(
                Invocation<@Nullable Void> invocation,
                ReflectiveInvocationContext<Method> call,
                ExtensionContext context) {
            invocation.skip();
            Method method = call.getExecutable();
            Simulation.replay(seed, simulation -> {
                simulation.injectCrashes(crashChance);
                Object[] arguments = call.getArguments().toArray();
                Class<?>[] types = method.getParameterTypes();
                for (int i = 0; i < types.length; i++) {
                    if (supplies(types[i])) {
                        arguments[i] = TestKitExtension.argument(types[i], simulation);
                    }
                }
                ReflectionSupport.invokeMethod(method, context.getRequiredTestInstance(), arguments);
            });
        }

        @Override
        public void testFailed(ExtensionContext context, @Nullable Throwable cause) {
            failed.set(true);
        }
    }
}
