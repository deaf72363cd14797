package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.workflow.Workflows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.FileSystemUtils;

/**
 * Under {@code troupe.verify}, runs {@link Durable#verify} on the application's store and ends the process.
 *
 * <p>It runs before Spring makes the application's singletons, and makes only the entity types, the workflows and what
 * they depend on. Those get a {@code Durable} on an empty temporary file, so the real store is only read.
 */
final class VerifyCommand implements BeanFactoryInitializer<ConfigurableListableBeanFactory> {
    private static final Property VERIFY = new Property("troupe.verify");

    private final boolean wanted;

    /** The property is read when the application starts, since Spring AOT fixes conditions at build time. */
    VerifyCommand(boolean wanted) {
        this.wanted = wanted;
    }

    @Override
    public void initialize(ConfigurableListableBeanFactory beans) {
        if (!wanted) {
            return;
        }
        List<EntityType<?>> types;
        List<String> problems;
        try (var standIn = new StandIn()) {
            beans.addBeanPostProcessor(standIn);
            types = typesIn(beans);
            problems = StoreResolver.open(
                    beans.getBean(TroupeProperties.class).store(),
                    beans,
                    store -> Durable.verify(store, types.toArray(EntityType<?>[]::new)));
        }
        problems.forEach(System.out::println);
        System.out.println("Verified "
                + String.join(", ", types.stream().map(EntityType::name).toList()) + ": " + problems.size()
                + (problems.size() == 1 ? " problem" : " problems"));
        beans.destroySingletons();
        System.out.flush();
        // Boot's shutdown hook would wait for this very thread to finish starting the application.
        Runtime.getRuntime().halt(problems.isEmpty() ? 0 : 1);
    }

    private static List<EntityType<?>> typesIn(ConfigurableListableBeanFactory beans) {
        var types = new ArrayList<EntityType<?>>();
        beans.getBeanProvider(EntityType.class).forEach(types::add);
        if (ClassUtils.isPresent("dev.troupe.workflow.Workflows", VerifyCommand.class.getClassLoader())) {
            beans.getBeansWithAnnotation(WorkflowBean.class); // now, and not on the thread of a replay
            beans.getBeanProvider(Workflows.class).forEach(workflow -> types.add(workflow.type()));
        }
        if (types.isEmpty()) {
            throw VERIFY.invalid("the application has no EntityType or Workflows bean to verify");
        }
        return types;
    }

    /** Takes the place of every {@code Durable} bean, and keeps the process from joining its cluster. */
    private static final class StandIn implements InstantiationAwareBeanPostProcessor, AutoCloseable {
        private final Path directory = temporaryDirectory();
        private final ActorSystem system = ActorSystem.create("verify");
        private final Durable durable = Durable.open(system, Store.sqlite(directory.resolve("empty.db")));

        private static Path temporaryDirectory() {
            try {
                return Files.createTempDirectory("troupe-verify");
            } catch (IOException e) {
                throw new UncheckedIOException("troupe.verify needs a writable java.io.tmpdir", e);
            }
        }

        @Override
        public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
            if (type.getName().equals("dev.troupe.cluster.Cluster")) {
                throw VERIFY.invalid("an entity type or a workflow depends on the Cluster bean, and verifying must not"
                        + " join the cluster. Inject the Durable bean there, or an ObjectProvider<Cluster>.");
            }
            return type == Durable.class ? durable : null;
        }

        @Override
        public void close() {
            system.close();
            FileSystemUtils.deleteRecursively(directory.toFile());
        }
    }
}
