package dev.troupe.durable;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract: each test of a subclass runs on SQLite and on PostgreSQL. */
@ParameterizedClass
@EnumSource(TestStore.Kind.class)
abstract class OnBothStores extends WithDiaries {
    @Parameter
    TestStore.Kind kind;

    @BeforeEach
    void openStore() {
        store = kind.create(directory);
        open();
    }
}
