package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts, runs its checks, and stops. A failed check, or a thread that keeps the JVM alive, fails compat/run. */
@SpringBootApplication
public class Consumer {

    public static void main(String[] args) {
        SpringApplication.run(Consumer.class, args).close();
    }
}
