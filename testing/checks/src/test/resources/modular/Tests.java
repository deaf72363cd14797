import com.example.shop.Shop;
import dev.troupe.testkit.SimulatedProcess;
import dev.troupe.testkit.Simulation;

/** Stands where Surefire puts a modular project's tests: on the class path, with the test kit. */
final class Tests {
    public static void main(String[] arguments) {
        Simulation.replay(1, simulation -> {
            var shop = SimulatedProcess.start(simulation, (_, durable) -> durable.entities(Shop.TILLS));
            IO.println("simulated " + Shop.sell(shop.app().get("1"), 1));
        });
        Shop.main(arguments);
    }
}
