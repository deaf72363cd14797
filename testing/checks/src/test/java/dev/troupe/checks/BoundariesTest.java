package dev.troupe.checks;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Requires;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The boundaries between modules and packages. The rules hold for every module on this one's class path. */
class BoundariesTest {
    private static final String CORE = "dev.troupe";
    private static final String DURABLE = "dev.troupe.durable";

    /** The modules that may need {@code durable}. Any other sibling but core must be optional. */
    private static final Set<String> ON_DURABLE = Set.of("dev.troupe.cluster", "dev.troupe.workflow");

    private static final JavaClasses CLASSES = Project.classes();
    private static final DescribedPredicate<JavaClass> API =
            resideInAnyPackage(Project.API_PACKAGES.toArray(String[]::new));

    /** These hold both the interfaces that their module's internals implement and the entry class that starts those. */
    private static final DescribedPredicate<JavaClass> IMPLEMENTED_API =
            resideInAnyPackage(CORE, DURABLE, "dev.troupe.cluster", "dev.troupe.workflow");

    private static final DescribedPredicate<JavaClass> EXAMPLES = resideInAPackage("dev.troupe.examples..");
    private static final DescribedPredicate<JavaClass> FIXTURES = resideInAPackage("dev.troupe.fixtures");

    @Test
    void everyPublishedModuleIsChecked() throws IOException {
        List<String> published = Pattern.compile("<module>(troupe-(?!bom<).+?)</module>")
                .matcher(Files.readString(Project.ROOT.resolve("pom.xml")))
                .results()
                .map(match -> match.group(1))
                .toList();

        assertThat(published)
                .isNotEmpty()
                .allSatisfy(module -> assertThat(Project.CLASS_PATH)
                        .withFailMessage("Add %s to checks/pom.xml", module)
                        .contains(module));
        assertThat(Project.MODULES)
                .as("named modules, one for each of %s", published)
                .hasSameSizeAs(published);
    }

    @Test
    void aModuleExportsItsApiToAllAndItsInternalsOnlyToSiblings() {
        for (ModuleDescriptor module : Project.MODULES) {
            assertThat(Project.apiOf(module))
                    .as("what %s exports to all", module.name())
                    .contains(module.name())
                    .noneMatch(api -> api.startsWith("dev.troupe.core"));
            assertThat(module.exports().stream().flatMap(export -> export.targets().stream()))
                    .as("who sees the internals of %s", module.name())
                    .allMatch(target -> target.startsWith("dev.troupe."));
        }
    }

    @Test
    void aModuleNeedsOnlyTheLayersBelowIt() {
        for (ModuleDescriptor module : Project.MODULES) {
            Stream<String> siblings = module.requires().stream()
                    .filter(requires -> !requires.modifiers().contains(Requires.Modifier.STATIC))
                    .map(Requires::name)
                    .filter(name -> name.startsWith(CORE));
            assertThat(siblings)
                    .as("what %s needs", module.name())
                    .isSubsetOf(ON_DURABLE.contains(module.name()) ? Set.of(CORE, DURABLE) : Set.of(CORE));
        }
    }

    @Test
    void theCodeOfEveryModuleIsChecked() throws IOException {
        List<String> sources = CLASSES.stream()
                .map(type -> type.getSource().orElseThrow().getUri().toString())
                .toList();
        try (Stream<Path> modules = Files.walk(Project.ROOT, 2)) {
            assertThat(modules.filter(module -> Files.isDirectory(module.resolve("src/main/java"))))
                    .isNotEmpty()
                    .allMatch(
                            module -> sources.stream()
                                    .anyMatch(source -> source.contains("/" + module.getFileName() + "/")),
                            "is a dependency in checks/pom.xml");
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(CLASSES.that(not(IMPLEMENTED_API)));
    }

    @Test
    void examplesUseOnlyThePublicApi() {
        noClasses()
                .that(EXAMPLES)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.troupe..")
                        .and(not(API.or(EXAMPLES).or(FIXTURES))))
                .check(CLASSES);
    }

    @Test
    void coreStandsOnTheJdkSlf4jAndJSpecify() {
        classes()
                .that()
                .resideInAnyPackage(CORE, "dev.troupe.core..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        CORE,
                        "dev.troupe.core..",
                        "java..",
                        "javax.management..",
                        "jdk.management..",
                        "org.slf4j..",
                        "org.jspecify..")
                .check(CLASSES);
    }

    @Test
    void nothingUsesUnsafeOrOtherJdkInternals() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("sun..", "jdk.internal..")
                .check(CLASSES);
    }

    @Test
    void namesSayWhatAThingDoes() {
        noClasses()
                .should()
                .haveNameMatching(".*((Utils?|Manager|Impl)|\\.(utils?|impl)\\..*)")
                .check(CLASSES);
    }
}
