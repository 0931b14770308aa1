package io.github.zklock.bench.report;

import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Markdown table. Each cell stays one cell, whatever its text. */
public final class Table {

    private final StringBuilder text = new StringBuilder();

    public Table(String... headings) {
        add(headings);
        add(Collections.nCopies(headings.length, "---").toArray(String[]::new));
    }

    public void add(String... cells) {
        text.append(Stream.of(cells)
                .map(cell -> cell.replaceAll("[\\\\|<]", "\\\\$0").replaceAll("\\R", " "))
                .collect(Collectors.joining(" | ", "| ", " |\n")));
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
