package io.github.zklock.actuate.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;

/** The page, its style and its modules: the resources of this package. */
public final class DashboardFiles {

    /** For native images. */
    public static final List<String> PATTERNS = List.of(
            "io/github/zklock/actuate/dashboard/*.html",
            "io/github/zklock/actuate/dashboard/*.css",
            "io/github/zklock/actuate/dashboard/*.js");

    /** A page whose address ends in a slash looks for its files below itself, and otherwise beside itself. */
    private static final Pattern FILE = Pattern.compile("(?:dashboard/)?([a-z-]+\\.(css|js))");

    private DashboardFiles() {}

    /** The file at a path below the endpoint. */
    public static Optional<WebEndpointResponse<Object>> at(List<String> segments) {
        String path = String.join("/", segments);
        if (path.equals("dashboard")) {
            return text("dashboard.html", "html");
        }
        Matcher file = FILE.matcher(path);
        return file.matches()
                ? text(file.group(1), file.group(2).equals("js") ? "javascript" : "css")
                : Optional.empty();
    }

    private static Optional<WebEndpointResponse<Object>> text(String name, String subtype) {
        Resource file = new ClassPathResource(name, DashboardFiles.class);
        return file.exists()
                ? Optional.of(new WebEndpointResponse<>(file, 200, new MimeType("text", subtype, UTF_8)))
                : Optional.empty();
    }
}
