package io.github.zklock;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/testbed/"))
            .importPackages("io.github.zklock");

    @Test
    void callsFlowOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .withOptionalLayers(true)
                .layer("api")
                .definedBy("io.github.zklock")
                .layer("engine")
                .definedBy("io.github.zklock.engine..")
                .layer("template")
                .definedBy("io.github.zklock.template..")
                .layer("features")
                .definedBy("io.github.zklock.aop..", "io.github.zklock.election..", "io.github.zklock.monitor..")
                .layer("wiring")
                .definedBy("io.github.zklock.autoconfigure..", "io.github.zklock.actuate..")
                .whereLayer("api")
                .mayNotAccessAnyLayer()
                .whereLayer("engine")
                .mayOnlyAccessLayers("api")
                .whereLayer("template")
                .mayOnlyAccessLayers("api", "engine")
                .whereLayer("features")
                .mayOnlyAccessLayers("api", "engine", "template")
                .check(LIBRARY);
    }

    @Test
    void engineKnowsNothingOfSpringOrMicrometer() {
        noClasses()
                .that()
                .resideInAPackage("io.github.zklock.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "io.micrometer..")
                .check(LIBRARY);
    }
}
