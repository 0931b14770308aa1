package io.github.zklock.bench.sections;

import io.github.zklock.bench.report.Results;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A part of the benchmark that can be run by itself. */
public interface Section {

    /** Its name on the command line. */
    String id();

    /** Its heading in the report. */
    String title();

    /** The rows that can be selected. */
    List<Row> rows();

    /** Measures, and stores the results. */
    void run(Session session) throws Exception;

    /** The stored results as Markdown, if there are any. Writes the files that it links to. */
    Optional<String> render(Results results) throws IOException;
}
