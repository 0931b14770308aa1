package io.github.zklock.shop;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.converter.Converter;
import org.springframework.stereotype.Component;

/** A {@code .properties} file keeps the spaces at the end of a line, and Spring Boot refuses a duration with them. */
@Component
@ConfigurationPropertiesBinding
class TrimmedDuration implements Converter<String, Duration> {

    @Override
    public Duration convert(String text) {
        return DurationStyle.detectAndParse(text.strip());
    }
}
