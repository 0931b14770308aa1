package io.github.zklock.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The output folder. Each row has a file of its own, so a run replaces the rows that it measured and keeps the rest. */
public final class Results {

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path folder;

    public Results(Path folder) {
        this.folder = folder;
    }

    public void saveRow(String section, String row, RowResult result) throws IOException {
        write(rowFile(section, row), JSON.writerWithDefaultPrettyPrinter().writeValueAsString(result));
    }

    public Optional<RowResult> row(String section, String row) throws IOException {
        Optional<String> stored = read(rowFile(section, row));
        return stored.isPresent() ? Optional.of(JSON.readValue(stored.get(), RowResult.class)) : Optional.empty();
    }

    public Optional<String> read(String name) throws IOException {
        Path file = folder.resolve(name);
        return Files.exists(file) ? Optional.of(Files.readString(file)) : Optional.empty();
    }

    public Path write(String name, String text) throws IOException {
        return Files.writeString(newFile(name), text);
    }

    /** Where to write {@code name}. Its folder exists. */
    public Path newFile(String name) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return file;
    }

    private static String rowFile(String section, String row) {
        return "data/" + section + "/" + row + ".json";
    }
}
