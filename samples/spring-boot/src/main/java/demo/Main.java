package demo;

import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Starts a web server on loopback, asks it one question and stops. With the argument "serve" it stays up. */
@SpringBootApplication
@RestController
public class Main {
    record Greeting(String text, String loader) {}

    @GetMapping("/greet")
    Greeting greet(@RequestParam String name) {
        return new Greeting("Hello, " + name, getClass().getClassLoader().getClass().getSimpleName());
    }

    public static void main(String[] args) throws Exception {
        ConfigurableApplicationContext context = SpringApplication.run(Main.class, args);
        String port = context.getEnvironment().getProperty("local.server.port");
        URI question = URI.create("http://127.0.0.1:" + port + "/greet?name=world");
        if (args.length > 0 && args[0].equals("serve")) {
            System.out.println("serving " + question);
            return;
        }
        try (context; InputStream answer = question.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            System.out.println(new String(answer.readAllBytes(), StandardCharsets.UTF_8));
        }
        System.out.println("stopped");
    }
}
