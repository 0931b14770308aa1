package io.github.zklock.shop;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.core.env.StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

import io.github.zklock.autoconfigure.ZkProperties;
import io.github.zklock.testbed.Loopback;
import io.github.zklock.web.Applications;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.FileSystemResource;

/** Starts the shop on its own {@code application.yml}, rewritten into each other form. */
class ShopConfigurationTest {

    private static final String BYTE_ORDER_MARK = "\uFEFF";

    @TempDir
    private static Path directory;

    private static String yaml;
    private static Map<String, String> settings;
    private static List<Object> expected;

    @BeforeAll
    static void startFromYaml() throws IOException {
        yaml = Files.readString(Path.of("src/main/resources/application.yml"))
                .replace("port: 2181", "port: " + Loopback.freePort())
                .replace("\nzk:\n  embedded:", "\nzk:\n  session-timeout: 20s\n  embedded:")
                .replace("port: 9123", "port: " + Loopback.freePort());
        expected = fromFile("clean.yml", yaml);
        var first = (EnumerablePropertySource<?>) new YamlPropertySourceLoader()
                .load("shop", new FileSystemResource(directory.resolve("clean.yml")))
                .get(0);
        assertThat(first.containsProperty("zk.session-timeout")).isTrue();
        settings = new TreeMap<>();
        for (String name : first.getPropertyNames()) {
            settings.put(name, String.valueOf(first.getProperty(name)));
        }
    }

    @Test
    void yamlFromAWindowsEditorGivesTheSameShop() throws IOException {
        assertSame(fromFile("windows.yml", BYTE_ORDER_MARK + yaml.replace("\n", " \r\n")));
    }

    @Test
    void propertiesGiveTheSameShop() throws IOException {
        assertSame(fromFile("clean.properties", properties("=", UnaryOperator.identity(), "\n")));
    }

    @Test
    void propertiesWithStraySpacesAndWindowsLineEndsGiveTheSameShop() throws IOException {
        // Spring Boot refuses a space after some of its own values, with a message that names the property.
        assertSame(fromFile(
                "windows.properties",
                BYTE_ORDER_MARK + "# The shop\r\n"
                        + properties(" = ", line -> line.matches("(zk|shop)\\..*") ? line + " " : line, "\r\n")));
    }

    @Test
    void environmentVariablesGiveTheSameShop() {
        assertSame(fromEnvironment(name -> name.replace("-", "")));
    }

    @Test
    void environmentVariablesWithAnUnderscoreForEachDashGiveTheSameShop() {
        assertSame(fromEnvironment(name -> name.replace('-', '_')));
    }

    private static void assertSame(List<Object> actual) {
        assertThat(actual).usingRecursiveComparison().isEqualTo(expected);
    }

    private static String properties(String equals, UnaryOperator<String> edit, String lineEnd) {
        return settings.entrySet().stream()
                .map(setting -> edit.apply(setting.getKey() + equals + setting.getValue()))
                .collect(joining(lineEnd));
    }

    private static List<Object> fromFile(String name, String content) throws IOException {
        Path file = Files.writeString(directory.resolve(name), content);
        return outcome(new StandardEnvironment(), "--spring.config.location=" + file.toUri());
    }

    private static List<Object> fromEnvironment(UnaryOperator<String> dashes) {
        Map<String, Object> variables = settings.entrySet().stream()
                .collect(toMap(
                        setting ->
                                dashes.apply(setting.getKey()).replace('.', '_').toUpperCase(Locale.ROOT),
                        Map.Entry::getValue));
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .replace(
                        SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                        new SystemEnvironmentPropertySource(SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables));
        return outcome(environment, "--spring.config.name=none");
    }

    private static List<Object> outcome(StandardEnvironment environment, String source) {
        try (ConfigurableApplicationContext shop = new SpringApplicationBuilder(ShopApplication.class)
                .web(WebApplicationType.NONE)
                .environment(environment)
                .properties(Applications.NO_LOGIN)
                .run(source)) {
            shop.getBean(Shop.class).restock(1, 100);
            return List.of(
                    shop.getBean(ZkProperties.class),
                    shop.getBean(ShopProperties.class),
                    shop.containsBean("zkLocksEndpoint"),
                    shop.getBean(Shop.class).buy(1));
        }
    }
}
