package dev.troupe.spring;

import dev.troupe.durable.Store;
import dev.troupe.durable.StoreException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;

/** Finds the store that the application means: its own {@link Store} bean, or else the one of its properties. */
final class StoreResolver {
    private static final Property TYPE = new Property("troupe.store.type");
    private static final Property FILE = new Property("troupe.store.file");
    private static final Property URL = new Property("troupe.store.url");
    private static final Property DATA_SOURCE = new Property("spring.datasource.url");

    private StoreResolver() {}

    /** Opens the store, and blames the property that named it if that fails. */
    static <R> R open(TroupeProperties.Storage settings, BeanFactory beans, Function<Store, R> opener) {
        Store own = beans.getBeanProvider(Store.class).getIfAvailable();
        if (own != null) {
            TYPE.forbid(settings.type(), "the application has a Store bean too. Keep one of the two.");
            return opener.apply(own);
        }
        String file = settings.file();
        String url = settings.url();
        return switch (settings.type()) {
            case null -> throw TYPE.invalid("it is missing. Set it to sqlite or postgres, or define a Store bean.");
            case SQLITE -> {
                if (file == null || file.isBlank()) {
                    throw FILE.invalid("it is missing. SQLite needs a file, such as data/shop.db.");
                }
                yield open(FILE, FILE.use(() -> Store.sqlite(Path.of(file))), opener);
            }
            case POSTGRES ->
                url != null
                        ? open(URL, URL.use(() -> Store.postgres(url)), opener)
                        : open(DATA_SOURCE, applicationsDatabase(beans), opener);
        };
    }

    /** Connections of Troupe's own, where it can make them, take nothing from the application's pool. */
    private static Store applicationsDatabase(BeanFactory beans) {
        DataSource source = dataSource(beans);
        try {
            return ConnectionSettings.of(source, beans)
                    .map(ConnectionSettings::store)
                    .orElseGet(() -> Store.postgres(source));
        } catch (SQLException e) {
            throw cannotOpen(DATA_SOURCE, e);
        }
    }

    private static DataSource dataSource(BeanFactory beans) {
        DataSource source = beans.getBeanProvider(DataSource.class).getIfUnique();
        if (source == null) {
            throw URL.invalid("it is missing, and the application has no single or primary DataSource to use instead");
        }
        return source;
    }

    private static <R> R open(Property source, Store store, Function<Store, R> opener) {
        try {
            return opener.apply(store);
        } catch (StoreException e) {
            throw cannotOpen(source, e);
        }
    }

    private static IllegalStateException cannotOpen(Property source, Exception cause) {
        return new IllegalStateException(
                "Cannot open the store of " + source.name() + ": " + cause.getMessage(), cause);
    }
}
