package dev.freshet.api;

import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/**
 * Ends request threads soon after they fall idle. Hikari gives an old thread whichever connection it used last, and a new
 * one the pool's oldest. Refreshes so gather on one backend, and each is quicker where it has run before.
 */
@Component
class RequestThreads implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {
    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addConnectorCustomizers(connector -> {
            connector.setProperty("minSpareThreads", "0");
            connector.setProperty("threadsMaxIdleTime", "1000");
        });
    }
}
