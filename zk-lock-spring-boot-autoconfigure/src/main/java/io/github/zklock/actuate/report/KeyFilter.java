package io.github.zklock.actuate.report;

import java.util.stream.Stream;

/** A prefix as an operator types or pastes it: spaces around it count only if a key has them. */
record KeyFilter(String typed, String stripped) {

    static KeyFilter of(String typed) {
        return new KeyFilter(typed, typed.strip());
    }

    /** Whether the key starts with either reading. */
    boolean mayMatch(String key) {
        return key.startsWith(typed) || key.startsWith(stripped);
    }

    /** The reading to apply, given the keys that are in use. */
    String prefixAmong(Stream<String> keys) {
        return keys.anyMatch(key -> key.startsWith(typed)) ? typed : stripped;
    }
}
