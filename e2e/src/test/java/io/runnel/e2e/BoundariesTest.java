package io.runnel.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BoundariesTest {
  private static final String RULES = "io.runnel.scaler.rules";
  private static final String SIMULATOR = "io.runnel.audit.simulation";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.runnel");

  private static final Pattern IMPURE =
      Pattern.compile(
          "java\\.(lang\\.(System\\.(?!arraycopy).*|Thread\\..*|Math\\.random)|time\\.(Clock\\..*|.*\\.now|ZoneId\\.systemDefault)"
              + "|util\\.(.*Random.*|UUID\\..*|Date\\..*|Locale\\.getDefault|concurrent\\..*))");

  private static final ArchRule NO_CLOCK_AND_NO_CHANCE =
      noClasses()
          .should()
          .accessTargetWhere(
              describe(
                  "it is a clock, a random source or the environment",
                  (JavaAccess<?> access) ->
                      IMPURE
                          .matcher(access.getTargetOwner().getName() + "." + access.getName())
                          .matches()));

  @Test
  void theServicesMeetOnlyInKafka() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("schemas")
        .definedBy("io.runnel.schemas..")
        .layer("github")
        .definedBy("io.runnel.github..")
        .layer("ingest")
        .definedBy("io.runnel.ingest..")
        .layer("scaler")
        .definedBy("io.runnel.scaler..")
        .layer("actuator")
        .definedBy("io.runnel.actuator..")
        .layer("audit")
        .definedBy(resideInAPackage("io.runnel.audit..").and(not(resideInAPackage(SIMULATOR))))
        .layer("simulator")
        .definedBy(SIMULATOR)
        .layer("sandbox")
        .definedBy("io.runnel.sandbox..")
        .layer("cli")
        .definedBy("io.runnel.cli..")
        .whereLayer("schemas")
        .mayNotAccessAnyLayer()
        .whereLayer("sandbox")
        .mayNotAccessAnyLayer()
        .whereLayer("github")
        .mayOnlyAccessLayers("schemas")
        .whereLayer("scaler")
        .mayOnlyAccessLayers("schemas")
        .whereLayer("ingest")
        .mayOnlyAccessLayers("schemas", "github")
        .whereLayer("actuator")
        .mayOnlyAccessLayers("schemas", "github")
        .whereLayer("audit")
        .mayOnlyAccessLayers("schemas", "scaler")
        .whereLayer("simulator")
        .mayOnlyAccessLayers("schemas", "scaler", "audit", "actuator")
        .check(PRODUCT);
  }

  @Test
  void theRulesKnowNothingOfKafkaKubernetesOrHttp() {
    classes()
        .that()
        .resideInAPackage(RULES)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(
                    RULES,
                    "io.runnel.schemas..",
                    "org.jspecify..",
                    "java.lang..",
                    "java.util..",
                    "java.time..",
                    "java.nio",
                    "java.nio.charset",
                    "")
                .and(not(resideInAPackage("io.runnel.schemas.log"))))
        .check(PRODUCT);
  }

  @Test
  void theRulesAndTheirRecordsReadNoClockAndDrawNoLots() {
    NO_CLOCK_AND_NO_CHANCE.check(
        PRODUCT.that(
            resideInAnyPackage(
                RULES, "io.runnel.schemas", "io.runnel.schemas.state", "io.runnel.schemas.event")));
  }

  @Test
  void aClockWouldBeNoticed() {
    assertThatThrownBy(
            () -> NO_CLOCK_AND_NO_CHANCE.check(PRODUCT.that(resideInAPackage("io.runnel.scaler"))))
        .hasMessageContainingAll("Instant.now", "System.nanoTime");
  }
}
