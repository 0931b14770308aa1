package io.github.zklock.autoconfigure;

import static io.github.zklock.autoconfigure.Startups.assertLocks;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.zklock.ClusterMonitor;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ClientCnxnSocketNIO;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.aot.test.generate.TestGenerationContext;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.test.tools.CompileWithForkedClassLoader;
import org.springframework.core.test.tools.TestCompiler;

@CompileWithForkedClassLoader
class AotTest {

    @Test
    @SuppressWarnings("unchecked")
    void generatedCodeLocksAndChoosesItsServerAtRunTime() {
        AnnotationConfigApplicationContext atBuildTime = new AnnotationConfigApplicationContext();
        atBuildTime.register(ZkLockAutoConfiguration.class);
        TestGenerationContext generated = new TestGenerationContext();
        String initializer = new ApplicationContextAotGenerator()
                .processAheadOfTime(atBuildTime, generated)
                .toString();
        generated.writeGeneratedContent();

        assertThat(RuntimeHintsPredicates.reflection().onType(ClientCnxnSocketNIO.class))
                .accepts(generated.getRuntimeHints());
        TestCompiler.forSystem().with(generated).compile(compiled -> {
            try (GenericApplicationContext context = new GenericApplicationContext()) {
                TestPropertyValues.of("zk.embedded.enabled=true", "zk.embedded.port=0", "zk.connection-timeout=10s")
                        .applyTo(context);
                compiled.getInstance(ApplicationContextInitializer.class, initializer)
                        .initialize(context);
                context.refresh();

                assertLocks(context);
                assertThat(context.getBean(ClusterMonitor.class).instances()).hasSize(1);
                assertThat(context.getBeansOfType(CuratorFramework.class)).hasSize(1);
            }
        });
    }
}
