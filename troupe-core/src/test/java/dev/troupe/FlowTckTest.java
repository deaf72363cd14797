package dev.troupe;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Waits;
import dev.troupe.fixture.WithSystem;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.reactivestreams.tck.flow.FlowSubscriberBlackboxVerification;

/**
 * Runs the Reactive Streams TCK, which is written for TestNG, as JUnit tests. Its methods named "untested" have no body. Any
 * other that skips itself, as an optional one does when it fails, fails here.
 */
class FlowTckTest extends WithSystem {
    private static final int MOST_PUBLISHED = 5000;

    private final Queue<ActorSystem> systems = new ConcurrentLinkedQueue<>();

    private static TestEnvironment environment() {
        return new TestEnvironment(Waits.PATIENCE.toMillis(), 20, 5);
    }

    @TestFactory
    Stream<DynamicTest> aTopicIsAPublisher() {
        return testsOf(() -> new FlowPublisherVerification<Long>(environment(), 200) {
            // A topic has no end of its own, so each subscriber gets a system that closes after its last element.
            @Override
            public Flow.Publisher<Long> createFlowPublisher(long elements) {
                return subscriber -> {
                    var own = ActorSystem.create("tck");
                    systems.add(own);
                    Topic<Long> topic = own.topic("numbers", Long.class);
                    Flows.publisher(own, topic).subscribe(subscriber);
                    for (long n = 0; n < Math.min(elements, MOST_PUBLISHED); n++) {
                        topic.publish(n);
                    }
                    if (elements <= MOST_PUBLISHED) {
                        Thread.ofVirtual().start(own::close);
                    }
                };
            }

            @Override
            public Flow.Publisher<Long> createFailedFlowPublisher() {
                system.close();
                return Flows.publisher(system, system.topic("closed", Long.class));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aPidIsASubscriber() {
        return testsOf(() -> new FlowSubscriberBlackboxVerification<Step>(environment()) {
            @Override
            public Flow.Subscriber<Step> createFlowSubscriber() {
                return Flows.subscriber(system.spawn(Step.PROPS));
            }

            @Override
            public ExecutorService publisherExecutorService() {
                return Executors.newVirtualThreadPerTaskExecutor();
            }

            @Override
            public Step createElement(int number) {
                return Step.NOTHING;
            }
        });
    }

    private Stream<DynamicTest> testsOf(Supplier<Object> verification) {
        return Stream.of(verification.get().getClass().getMethods())
                .filter(method -> method.isAnnotationPresent(org.testng.annotations.Test.class))
                .filter(method -> !method.getName().startsWith("untested_"))
                .sorted(Comparator.comparing(Method::getName))
                .map(method -> dynamicTest(method.getName(), () -> run(method, verification.get())));
    }

    private void run(Method test, Object verification) throws Throwable {
        try {
            MethodHandles.publicLookup().unreflect(test).invoke(verification);
        } finally {
            systems.forEach(ActorSystem::close);
            systems.clear();
        }
    }
}
