package dev.troupe.checks;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What each published module may see of another's insides, and what users may see of any. */
class InternalsTest {
    private static final String INTERNAL = "dev.troupe.core.annotation.Internal";
    private static final JavaClasses CLASSES = Project.classes();
    private static final DescribedPredicate<JavaClass> API =
            resideInAnyPackage(Project.API_PACKAGES.toArray(String[]::new));
    private static final DescribedPredicate<JavaClass> CORE = resideInAnyPackage("dev.troupe", "dev.troupe.core..");
    private static final DescribedPredicate<JavaClass> TEST_KIT = resideInAPackage("dev.troupe.testkit..");
    private static final DescribedPredicate<JavaClass> PUBLISHED = resideInAnyPackage(Project.API_PACKAGES.stream()
                    .map(api -> api.equals("dev.troupe") ? api : api + "..")
                    .toArray(String[]::new))
            .or(CORE);

    @Test
    void otherModulesUseOnlyTheCoresExtensionPackages() {
        noClasses()
                .that(not(CORE.or(TEST_KIT)))
                .should()
                .dependOnClassesThat(
                        resideInAPackage("dev.troupe.core..").and(not(resideInAPackage("dev.troupe.core.spi.."))))
                .check(CLASSES);
    }

    @Test
    void theTestKitMayAlsoReplaceTheScheduler() {
        noClasses()
                .that(TEST_KIT)
                .should()
                .dependOnClassesThat(resideInAPackage("dev.troupe.core..")
                        .and(not(resideInAnyPackage("dev.troupe.core.spi..", "dev.troupe.core.schedule"))))
                .check(CLASSES);
    }

    @Test
    void otherModulesUseNothingThatTheCoreMarksAsInternal() {
        JavaClasses others = CLASSES.that(not(CORE.or(TEST_KIT)));
        assertThat(others.stream()
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> access.getTarget()
                                .resolveMember()
                                .filter(member -> member.isAnnotatedWith(INTERNAL))
                                .isPresent())
                        .map(access -> access.getDescription()))
                .isEmpty();
        noClasses().should().dependOnClassesThat().areAnnotatedWith(INTERNAL).check(others);
    }

    @Test
    void otherModulesUseOnlyTheDurableExtensionPackages() {
        noClasses()
                .that(PUBLISHED.and(not(resideInAPackage("dev.troupe.durable.."))))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.troupe.durable..")
                        .and(not(API.or(resideInAnyPackage(
                                "dev.troupe.durable.spi..",
                                "dev.troupe.durable.codec",
                                "dev.troupe.durable.sql",
                                "dev.troupe.durable.memory")))))
                .check(CLASSES);
    }

    @Test
    void noModuleOpensTroupesOwnPrivateMembersByReflection() {
        noClasses()
                .that(PUBLISHED)
                .and()
                .doNotHaveSimpleName("Handles") // for a class's own atomic fields
                .should()
                .callMethod(MethodHandles.class, "privateLookupIn", Class.class, MethodHandles.Lookup.class)
                .check(CLASSES);
    }

    @Test
    void theApiMentionsNoInternalClass() {
        var leaks = new TreeSet<String>();
        for (JavaClass type : CLASSES.that(API)) {
            if (isVisible(type)) {
                Stream.concat(type.getRawInterfaces().stream(), type.getRawSuperclass().stream())
                        .filter(PUBLISHED.and(not(API)))
                        .forEach(parent -> leaks.add(type.getName() + " extends " + parent.getName()));
                for (JavaMember member : type.getMembers()) {
                    if (isVisible(member.getModifiers())
                            && member.getAllInvolvedRawTypes().stream().anyMatch(PUBLISHED.and(not(API)))) {
                        leaks.add(member.getFullName());
                    }
                }
            }
        }
        assertThat(leaks).isEmpty();
    }

    private static boolean isVisible(JavaClass type) {
        return isVisible(type.getModifiers())
                && type.getEnclosingClass().map(InternalsTest::isVisible).orElse(true);
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }

    @Test
    void noTwoClassesShareAName() {
        Map<String, List<String>> byName = CLASSES.that(PUBLISHED).stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().endsWith("-info"))
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getName, Collectors.toList())));
        assertThat(byName.values().stream().filter(names -> names.size() > 1)).isEmpty();
    }
}
