package dev.troupe.workflow.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** W4: the number of methods that keep their threads is bounded. */
class CoroutineTest {
    @Test
    void aBodyCannotPauseWhileTooManyOthersDo() {
        try (var system = ActorSystem.create("test")) {
            MailContext mailContext = SystemRuntime.of(system).mailContext();
            Set<Coroutine> paused = ConcurrentHashMap.newKeySet();
            Stream.generate(() -> new Coroutine(mailContext, paused))
                    .limit(Coroutine.MAX_PAUSED)
                    .forEach(paused::add);
            var refused = new AtomicBoolean();
            var coroutine = new Coroutine(mailContext, paused);

            coroutine.start(() -> refused.set(!coroutine.pause(Long.MAX_VALUE)));

            assertThat(refused).isTrue();
            assertThat(coroutine.resume()).isFalse();
            assertThat(paused).hasSize(Coroutine.MAX_PAUSED);
        }
    }
}
