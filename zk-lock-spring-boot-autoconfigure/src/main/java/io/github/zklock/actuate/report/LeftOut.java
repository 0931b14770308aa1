package io.github.zklock.actuate.report;

import java.util.ArrayList;
import java.util.List;

/** A sentence for each thing that one answer lacks. */
final class LeftOut {

    private final List<String> sentences = new ArrayList<>();

    void note(String sentence) {
        sentences.add(sentence);
    }

    /** Cuts {@code all} down to {@code limit}, and notes it. */
    <T> List<T> first(int limit, List<T> all, String what) {
        if (all.size() <= limit) {
            return all;
        }
        note("Only " + limit + " of " + all.size() + " " + what + " are shown.");
        return all.subList(0, limit);
    }

    List<String> sentences() {
        return List.copyOf(sentences);
    }
}
