package dev.freshet.support;

import static java.util.Objects.requireNonNull;

import dev.freshet.FreshetApplication;
import dev.freshet.database.Databases;
import dev.freshet.database.ManagedDatabase;
import dev.freshet.engine.Vendor;
import dev.freshet.view.Catalog;
import dev.freshet.view.Catalogs;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** The service, running in this JVM on a free port. */
public final class TestService implements AutoCloseable {
    private static TestService shared;

    private final ConfigurableApplicationContext context;

    private TestService(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** The service that all test classes share. It gives up on a lock after two seconds. Do not close it. */
    public static synchronized TestService shared() {
        if (shared == null) {
            Map<String, String> settings = Postgres.shared().serviceSettings(Postgres.DATABASE);
            settings.put("freshet.ddl.patience", "2s");
            shared = start(settings);
        }
        return shared;
    }

    /** A further service. Begin its settings with {@link Postgres#serviceSettings}. */
    public static TestService start(Map<String, String> settings) {
        return start(settings, new SpringApplication(FreshetApplication.class));
    }

    public static TestService start(Map<String, String> settings, Clock clock) {
        SpringApplication application = new SpringApplication(FreshetApplication.class);
        application.addInitializers((GenericApplicationContext context) ->
                context.registerBean("testClock", Clock.class, () -> clock, bean -> bean.setPrimary(true)));
        return start(settings, application);
    }

    private static TestService start(Map<String, String> settings, SpringApplication application) {
        Map<String, String> all = new TreeMap<>(Map.of("server.port", "0", "logging.level.root", "warn"));
        all.putAll(settings);
        String[] arguments = all.entrySet().stream()
                .map(setting -> "--" + setting.getKey() + "=" + setting.getValue())
                .toArray(String[]::new);
        return new TestService(application.run(arguments));
    }

    public Api api() {
        return new Api(
                context.getEnvironment().getRequiredProperty("local.server.port", Integer.class), Databases.DEFAULT);
    }

    public Vendor postgresVendor() {
        return context.getBean("postgresVendor", Vendor.class);
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public <T> List<T> beans(Class<T> type) {
        return context.getBeanProvider(type).stream().toList();
    }

    public WebServer webServer() {
        return requireNonNull(((WebServerApplicationContext) context).getWebServer());
    }

    public ManagedDatabase database() {
        return bean(Databases.class).get(Databases.DEFAULT);
    }

    @Override
    public void close() {
        context.close();
    }

    public Catalog catalog() {
        return bean(Catalogs.class).of(database());
    }
}
