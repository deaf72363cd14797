package dev.troupe.examples.soak;

import dev.troupe.durable.Durable;

/** Which release of the {@link Wallets} a node runs. */
enum Release {
    OLDER,
    NEWER;

    Wallets start(Durable durable) {
        return this == OLDER ? new OlderWallets(durable) : new NewerWallets(durable);
    }
}
