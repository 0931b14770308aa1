package io.github.zklock.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PropertyTableTest {

    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(zk\\.[a-z.-]+)` \\| (?:`(.*?)`|none) \\| (.*) \\|$");

    @Test
    void theManualListsEveryPropertyAsTheIdeShowsIt() throws IOException {
        Map<String, String> generated = new TreeMap<>();
        JsonNode metadata = new ObjectMapper()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json")
                        .toFile());
        for (JsonNode property : metadata.get("properties")) {
            if (property.get("name").asText().startsWith("zk.")) {
                generated.put(
                        property.get("name").asText(),
                        property.path("defaultValue").asText() + " | "
                                + property.path("description").asText());
            }
        }

        Map<String, String> documented = new TreeMap<>();
        ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .forEach(row -> documented.put(
                        row.group(1),
                        (row.group(2) != null ? row.group(2) : "") + " | "
                                + row.group(3).replace("`", "")));

        assertThat(documented).isNotEmpty().isEqualTo(generated);
    }
}
