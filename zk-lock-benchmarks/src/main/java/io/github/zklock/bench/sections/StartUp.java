package io.github.zklock.bench.sections;

import com.google.common.math.Quantiles;
import io.github.zklock.bench.peers.Applications;
import io.github.zklock.bench.report.Figures;
import io.github.zklock.bench.report.Table;
import io.github.zklock.bench.servers.Site;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.util.ClassUtils;

/** How much longer a large application takes to start with zk-lock, and with few or many locked methods. */
final class StartUp {

    private record Variant(
            String title, Supplier<SpringApplicationBuilder> application, GeneratedBeans beans, List<Long> nanos) {

        Variant(String title, Supplier<SpringApplicationBuilder> application, GeneratedBeans beans) {
            this(title, application, beans, new ArrayList<>());
        }
    }

    private StartUp() {}

    static String measure(Site site, Plan plan) throws Exception {
        try (GeneratedBeans none = new GeneratedBeans(0);
                GeneratedBeans few = new GeneratedBeans(10);
                GeneratedBeans many = new GeneratedBeans(1000)) {
            Supplier<SpringApplicationBuilder> withStarter = () -> Applications.withStarter(site, 0);
            List<Variant> variants = List.of(
                    new Variant("Without zk-lock", Applications::plain, none),
                    new Variant("10 locked methods", withStarter, few),
                    new Variant("1,000 locked methods", withStarter, many));
            // One start only warms the JVM.
            start(new Variant("", withStarter, many));
            Table table = new Table("Application", "Start-up", "Fastest to slowest round", "Proxied beans");
            for (int round = 1; round <= plan.rounds(); round++) {
                for (Variant variant : variants) {
                    long proxies = start(variant);
                    if (round == plan.rounds()) {
                        table.add(
                                variant.title(),
                                Figures.time(Quantiles.median().compute(variant.nanos())),
                                Figures.time(Collections.min(variant.nanos())) + " to "
                                        + Figures.time(Collections.max(variant.nanos())),
                                Long.toString(proxies));
                    }
                }
            }
            return table + "\n" + Figures.plain(GeneratedBeans.BEANS) + " beans of as many classes, with "
                    + GeneratedBeans.METHODS_PER_BEAN + " methods each, loaded afresh in a warm JVM. Rounds: "
                    + plan.rounds() + ".";
        }
    }

    /** Notes the time of one start, and returns how many beans were proxied. */
    private static long start(Variant variant) throws Exception {
        try (URLClassLoader loader = variant.beans().newLoader()) {
            SpringApplicationBuilder application = variant.application()
                    .get()
                    .resourceLoader(new DefaultResourceLoader(loader))
                    .initializers((GenericApplicationContext context) -> GeneratedBeans.classNames()
                            .forEach(name -> context.registerBeanDefinition(
                                    name, new RootBeanDefinition(ClassUtils.resolveClassName(name, loader)))));
            long start = System.nanoTime();
            try (ConfigurableApplicationContext context = application.run()) {
                variant.nanos().add(System.nanoTime() - start);
                return GeneratedBeans.classNames().stream()
                        .map(context::getBean)
                        .filter(AopUtils::isAopProxy)
                        .count();
            }
        }
    }
}
