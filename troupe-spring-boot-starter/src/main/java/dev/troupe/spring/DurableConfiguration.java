package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import java.time.Duration;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.ResolvableType;

/** The store of a single process, and the application's entity types, with or without a cluster. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Durable.class)
final class DurableConfiguration {
    static final class StoreIsWanted extends AnyNestedCondition {
        @ConditionalOnProperty("troupe.store.type")
        static final class ByProperty {}

        @ConditionalOnBean(Store.class)
        static final class ByStore {}

        @ConditionalOnBean(EntityType.class)
        static final class ByEntityType {}

        StoreIsWanted() {
            super(ConfigurationPhase.REGISTER_BEAN);
        }
    }

    @Bean
    @ConditionalOnMissingBean
    @Conditional(StoreIsWanted.class)
    Durable durable(ActorSystem system, TroupeProperties properties, BeanFactory beans) {
        Duration lease = properties.store().lease();
        return Stores.open(
                properties.store(),
                beans,
                store -> lease == null
                        ? Durable.open(system, store)
                        : new Property("troupe.store.lease").use(() -> Durable.open(system, store, lease)));
    }

    /** Registering a type starts its stored mail and timers, which must wait until their actors' dependencies exist. */
    @Bean
    @ConditionalOnBean(Durable.class)
    SystemLifecycle.Step troupeEntityTypes(Durable durable, ObjectProvider<EntityType<?>> types) {
        return () -> types.orderedStream().forEach(durable::entities);
    }

    /** For each {@code EntityType<T>} bean {@code x}, defines a {@code DurableEntities<T>} bean {@code xEntities}. */
    @Bean
    static BeanFactoryPostProcessor troupeEntityBeans() {
        return beans -> {
            for (String name : beans.getBeanNamesForType(EntityType.class, false, false)) {
                if (beans.containsBeanDefinition(name) && !beans.containsBean(name + "Entities")) {
                    ((BeanDefinitionRegistry) beans).registerBeanDefinition(name + "Entities", entitiesOf(name, beans));
                }
            }
        };
    }

    private static RootBeanDefinition entitiesOf(String name, ConfigurableListableBeanFactory beans) {
        ResolvableType messages =
                beans.getMergedBeanDefinition(name).getResolvableType().getGeneric();
        var entities = new RootBeanDefinition();
        entities.setTargetType(ResolvableType.forClassWithGenerics(DurableEntities.class, messages));
        entities.setInstanceSupplier(() -> {
            EntityType<?> type = beans.getBean(name, EntityType.class);
            return beans.getBean(Durable.class).client(type);
        });
        entities.setFallback(true); // the application's own bean of that type wins
        return entities;
    }

    @Bean
    @ConditionalOnBean(Durable.class)
    HealthPart troupeStoreHealth(Durable durable) {
        return details -> {
            boolean ready = durable.isReady();
            details.accept("store", ready ? "ready" : "unavailable");
            return ready;
        };
    }
}
