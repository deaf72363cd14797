package dev.troupe.testkit;

import dev.troupe.ActorSystem;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * The JUnit extension behind {@link ActorTest}. Name it in {@code @ExtendWith} for other kinds of test, such as
 * parameterized ones. It makes a test's kit when the first parameter asks for it, and closes it after the test.
 */
public final class TestKitExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace KITS = ExtensionContext.Namespace.create(TestKitExtension.class);
    private static final Set<Class<?>> TYPES = Set.of(TestKit.class, ActorSystem.class, Probe.class);

    private static final String CLUSTER = "dev.troupe.cluster.Cluster"; // by name, since that module is optional

    /** JUnit calls this. */
    public TestKitExtension() {}

    static boolean supplies(Class<?> type) {
        return TYPES.contains(type) || type.getName().equals(CLUSTER);
    }

    static Object argument(Class<?> type, TestKit kit) {
        if (type.getName().equals(CLUSTER)) {
            return TestCluster.alone(kit.system());
        }
        return type == Probe.class ? kit.probe() : type == ActorSystem.class ? kit.system() : kit;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return supplies(parameter.getParameter().getType())
                && context.getTestMethod()
                        .filter(test -> !AnnotationSupport.isAnnotated(test, SimulatedTest.class))
                        .isPresent();
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        TestKit kit = context.getStore(KITS).get(TestKit.class, TestKit.class);
        if (kit == null) {
            boolean manual = AnnotationSupport.findAnnotation(context.getTestMethod(), ActorTest.class)
                    .filter(ActorTest::manualClock)
                    .isPresent();
            kit = manual ? TestKit.withManualClock() : TestKit.create();
            context.getStore(KITS).put(TestKit.class, kit);
        }
        return argument(parameter.getParameter().getType(), kit);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        TestKit kit = context.getStore(KITS).remove(TestKit.class, TestKit.class);
        if (kit != null) {
            kit.close();
        }
    }
}
