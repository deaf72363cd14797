package dev.troupe.spring;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.sql.init.dependency.AbstractBeansOfTypeDependsOnDatabaseInitializationDetector;
import org.springframework.util.ClassUtils;

/**
 * Opens the store after Flyway, Liquibase or Boot's SQL scripts have run. Flyway refuses a schema that already has
 * tables, and the migrations may be what creates Troupe's tables. It goes by type, and so covers the application's own
 * {@code Durable} or {@code Cluster} bean too.
 */
final class StoreAfterMigrations extends AbstractBeansOfTypeDependsOnDatabaseInitializationDetector {
    @Override
    protected Set<Class<?>> getDependsOnDatabaseInitializationBeanTypes() {
        ClassLoader loader = getClass().getClassLoader();
        return Stream.of("dev.troupe.durable.Durable", "dev.troupe.cluster.Cluster")
                .filter(name -> ClassUtils.isPresent(name, loader))
                .map(name -> ClassUtils.resolveClassName(name, loader))
                .collect(Collectors.toSet());
    }
}
