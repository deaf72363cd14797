package dev.troupe.spring;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the beans that may register an entity type, a workflow or a projection. Stored work needs them even if no other
 * bean does, so they are made at the start under lazy initialization too. Classes are compared by name, since their
 * modules are optional.
 */
final class RegisteringBeans {
    private static final Set<String> REGISTRIES = Set.of("dev.troupe.durable.Durable", "dev.troupe.cluster.Cluster");
    private static final List<String> PACKAGES =
            List.of("dev.troupe.durable", "dev.troupe.cluster", "dev.troupe.workflow");

    private RegisteringBeans() {}

    static void instantiate(ConfigurableListableBeanFactory beans) {
        for (String name : beans.getBeanDefinitionNames()) {
            BeanDefinition definition = beans.getMergedBeanDefinition(name);
            if (definition.isSingleton()
                    && !definition.isAbstract()
                    && !beans.containsSingleton(name)
                    && mayRegister(beans, name, definition)) {
                beans.getBean(name);
            }
        }
    }

    private static boolean mayRegister(ConfigurableListableBeanFactory beans, String name, BeanDefinition definition) {
        Class<?> type = beans.getType(name, false);
        return type != null
                && (PACKAGES.contains(type.getPackageName())
                        || beans.findAnnotationOnBean(name, WorkflowBean.class, false) != null
                        || injectedTypes(type, definition).map(Class::getName).anyMatch(REGISTRIES::contains));
    }

    /** Returns the types of the bean's fields, and of the parameters of its constructors and its factory method. */
    private static Stream<Class<?>> injectedTypes(Class<?> type, BeanDefinition definition) {
        var fields = new ArrayList<Field>();
        var makers = new ArrayList<Executable>();
        if (definition instanceof RootBeanDefinition root && root.getResolvedFactoryMethod() != null) {
            makers.add(root.getResolvedFactoryMethod());
        }
        try {
            makers.addAll(List.of(type.getDeclaredConstructors()));
            ReflectionUtils.doWithFields(type, fields::add);
        } catch (IllegalStateException | LinkageError _) {
            // It names a class that is absent, so Spring cannot inject into it either.
        }
        return Stream.concat(
                fields.stream().map(Field::getType),
                makers.stream().flatMap(maker -> Arrays.stream(maker.getParameterTypes())));
    }
}
