package io.github.zklock;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual from drifting away from the code. */
class ManualTest {

    static final Path PROJECT = Path.of("..");
    static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)");
    static final List<List<String>> SOURCES =
            files(PROJECT, ".java").stream().map(file -> codeLines(read(file))).toList();

    static Stream<Path> pages() {
        return Stream.concat(Stream.of(PROJECT.resolve("README.md")), files(PROJECT.resolve("docs"), ".md").stream());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyExampleIsTakenFromCodeThatIsCompiled(Path page) {
        assertThat(JAVA_BLOCK.matcher(read(page)).results().map(block -> codeLines(block.group(1))))
                .filteredOn(example -> SOURCES.stream().noneMatch(source -> containsInOrder(source, example)))
                .as("examples whose lines are in no source file, in this order")
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFile(Path page) {
        assertThat(LOCAL_LINK.matcher(read(page)).results().map(link -> page.resolveSibling(link.group(1))))
                .allSatisfy(target -> assertThat(target).exists());
    }

    private static boolean containsInOrder(List<String> source, List<String> example) {
        int found = 0;
        for (String line : source) {
            if (found < example.size() && line.equals(example.get(found))) {
                found++;
            }
        }
        return found == example.size();
    }

    private static List<String> codeLines(String code) {
        return code.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.equals("..."))
                .toList();
    }

    private static List<Path> files(Path folder, String suffix) {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
