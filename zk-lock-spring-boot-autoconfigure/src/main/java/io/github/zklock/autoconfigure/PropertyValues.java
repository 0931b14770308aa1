package io.github.zklock.autoconfigure;

import static io.github.zklock.autoconfigure.ZkStartupException.badValue;

import io.github.zklock.engine.format.Text;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.zookeeper.common.PathUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Cleans and checks single values. Each refusal names the property. */
final class PropertyValues {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");
    private static final Pattern QUOTE_OR_COMMENT = Pattern.compile("^[\"'\u201c\u2018]|\\s#");
    private static final Pattern UTF_8_AS_LATIN_1 = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");
    private static final Duration LONGEST = Duration.ofDays(1);

    private PropertyValues() {}

    /** The value without the white space around it; null when nothing is left. */
    static @Nullable String text(String property, @Nullable String value) {
        if (value == null || value.isBlank()) {
            return null;
        }
        requireAsWritten(property, value);
        if (QUOTE_OR_COMMENT.matcher(value.strip()).find()) {
            throw badValue(
                    property,
                    value,
                    "with a quote or a comment inside the value",
                    "Remove it: only YAML knows quotes, and comments at the end of a line.");
        }
        return value.strip();
    }

    /**
     * Refuses two ways in which Boot hands over other text than was meant. Either would pass for a name or a password,
     * and so put this instance's locks apart from the others'.
     */
    static void requireAsWritten(String property, String value) {
        if (PLACEHOLDER.matcher(value).find()) {
            throw new ZkStartupException(
                    property + " contains a ${...} placeholder that has no value.",
                    "Set the variable or property that the placeholder names.");
        }
        if (UTF_8_AS_LATIN_1.matcher(value).find()) {
            throw new ZkStartupException(
                    property + " has garbled characters, because Spring Boot reads .properties files as ISO-8859-1.",
                    "Write characters outside ASCII as Unicode escapes, or use YAML.");
        }
    }

    /** An absolute path with no slash at its end, so the empty string for the top. */
    static String path(String property, @Nullable String value) {
        String text = text(property, value);
        String path = text == null ? "" : StringUtils.trimTrailingCharacter(text, '/');
        if (path.isEmpty()) {
            return path;
        }
        path = path.startsWith("/") ? path : "/" + path;
        try {
            PathUtils.validatePath(path);
        } catch (IllegalArgumentException e) {
            throw new ZkStartupException(
                    property + " has the path " + Text.quote(path) + ", which ZooKeeper does not allow.",
                    "Use a path such as /shop/prod, with no empty, \".\" or \"..\" part and no control character.");
        }
        return path;
    }

    /** A path whose children are all ours. */
    static String root(String property, String value) {
        String path = path(property, value);
        if (path.isEmpty() || (path + "/").startsWith("/zookeeper/")) {
            throw badValue(
                    property,
                    value,
                    "but must be a node of its own",
                    "Remove it to get the default, or name a path outside /zookeeper.");
        }
        return path;
    }

    static void requireAtLeast(String property, Duration value, Duration least) {
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new ZkStartupException(
                    property + " is " + value.toMillis() + "ms, but must be between " + least.toMillis()
                            + "ms and one day.",
                    "Give it a unit, as in 15s: a bare number is milliseconds.");
        }
    }

    static void requireUpTo(String property, int value, int most) {
        if (value < 0 || value > most) {
            throw badValue(property, value, "which is out of range", "Use a number from 0 to " + most + ".");
        }
    }
}
