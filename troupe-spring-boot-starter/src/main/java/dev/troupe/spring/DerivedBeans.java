package dev.troupe.spring;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Projection;
import dev.troupe.durable.Projector;
import dev.troupe.durable.SqlProjector;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.Workflows;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.util.function.SingletonSupplier;

/**
 * Defines the beans to inject for each entity type, workflow and projector that the application declares.
 *
 * <p>They are left out of the code that Spring AOT generates, which could not name an application's package-private
 * message class. This runs again when that application starts, and defines them then.
 */
final class DerivedBeans {
    private final ConfigurableListableBeanFactory beans;

    private DerivedBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    static void defineIn(ConfigurableListableBeanFactory beans) {
        var derived = new DerivedBeans(beans);
        derived.defined(beans.getBeanNamesForType(EntityType.class, false, false))
                .forEach(derived::defineEntities);
        derived.defined(beans.getBeanNamesForAnnotation(WorkflowBean.class))
                .forEach(name -> derived.new WorkflowRuns(name).define());
        derived.defined(beans.getBeanNamesForAnnotation(ProjectionBean.class)).forEach(derived::defineProjection);
    }

    private List<String> defined(String[] names) {
        return Arrays.stream(names).filter(beans::containsBeanDefinition).toList();
    }

    private void defineEntities(String name) {
        define(
                name + "Entities",
                ResolvableType.forClassWithGenerics(
                        DurableEntities.class, declaredType(name).getGeneric()),
                () -> {
                    EntityType<?> type = beans.getBean(name, EntityType.class);
                    return durable().client(type);
                });
    }

    /** A class of its own, so that the workflow module is loaded only if the application has a workflow. */
    private final class WorkflowRuns {
        private final String name;

        WorkflowRuns(String name) {
            this.name = name;
        }

        void define() {
            ResolvableType input = typeArgument(name, Workflow.class, 0);
            ResolvableType result = typeArgument(name, Workflow.class, 1);
            DerivedBeans.this.define(
                    name + "Runs",
                    ResolvableType.forClassWithGenerics(Workflows.class, input, result),
                    () -> register(input.toClass(), result.toClass()));
        }

        /** The method's bean is looked up late, since it may depend on a service that starts its runs. */
        @SuppressWarnings("unchecked") // the classes were read from the bean's own type
        private <I, O> Workflows<I, O> register(Class<I> input, Class<O> result) {
            var method = SingletonSupplier.of(() -> (Workflow<I, O>) beans.getBean(name));
            return Workflows.register(
                    durable(),
                    annotation(name, WorkflowBean.class).name(),
                    input,
                    result,
                    (flow, value) -> method.obtain().run(flow, value));
        }
    }

    private void defineProjection(String name) {
        boolean sql = SqlProjector.class.isAssignableFrom(declaredType(name).toClass());
        Class<?> events = typeArgument(name, sql ? SqlProjector.class : Projector.class, 0)
                .toClass();
        define(name + "Projection", ResolvableType.forClass(Projection.class), () -> project(name, events));
    }

    @SuppressWarnings("unchecked") // the class was read from the bean's own type
    private <E> Projection project(String name, Class<E> events) {
        ProjectionBean declared = annotation(name, ProjectionBean.class);
        EntityType<?> type = beans.getBeanProvider(EntityType.class).stream()
                .filter(candidate -> candidate.name().equals(declared.entityType()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The bean " + name + " projects the entity type "
                        + declared.entityType() + ", but no EntityType bean has that name"));
        Object bean = beans.getBean(name);
        if (bean instanceof SqlProjector<?> sql) {
            if (declared.inMemory()) {
                throw new IllegalStateException("The bean " + name + " is an SqlProjector, so it cannot be inMemory");
            }
            return durable()
                    .projectInTransaction(
                            declared.name(), type, events, beans.getBean(DataSource.class), (SqlProjector<E>) sql);
        }
        var projector = (Projector<E>) bean;
        return declared.inMemory()
                ? durable().projectInMemory(declared.name(), type, events, projector)
                : durable().projectOnDisk(declared.name(), type, events, projector);
    }

    private Durable durable() {
        return beans.getBean(Durable.class);
    }

    private <A extends Annotation> A annotation(String name, Class<A> type) {
        return requireNonNull(beans.findAnnotationOnBean(name, type));
    }

    private ResolvableType declaredType(String name) {
        return beans.getMergedBeanDefinition(name).getResolvableType();
    }

    private ResolvableType typeArgument(String name, Class<?> implemented, int index) {
        ResolvableType declared = declaredType(name).as(implemented);
        if (declared.resolve() == null || declared.hasUnresolvableGenerics()) {
            throw new IllegalStateException("The bean " + name + " must be declared as a " + implemented.getSimpleName()
                    + " with its type arguments, but is a " + declaredType(name));
        }
        return declared.getGeneric(index);
    }

    private void define(String name, ResolvableType type, Supplier<?> instance) {
        if (!beans.containsBean(name)) {
            var definition = new RootBeanDefinition();
            definition.setTargetType(type);
            definition.setInstanceSupplier(instance);
            definition.setFallback(true); // the application's own bean of that type wins
            definition.setAttribute(BeanRegistrationAotProcessor.IGNORE_REGISTRATION_ATTRIBUTE, true);
            ((BeanDefinitionRegistry) beans).registerBeanDefinition(name, definition);
        }
    }
}
