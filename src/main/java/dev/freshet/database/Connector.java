package dev.freshet.database;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.util.DriverDataSource;
import dev.freshet.engine.Backend;
import dev.freshet.engine.Vendor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcUtils;

/** Opens one database's connections for its pools, and keeps track of both ends of each. */
final class Connector extends AbstractDataSource {
    private final ConnectionSettings settings;
    private final Vendor vendor;
    private final Duration loginLimit;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();

    /** The two ends of a connection. */
    record Link(WatchedSocket socket, Backend backend) {}

    Connector(ConnectionSettings settings, Vendor vendor, Duration loginLimit) {
        this.settings = settings;
        this.vendor = vendor;
        this.loginLimit = loginLimit;
    }

    static JdbcClient clientOn(Connection connection) {
        return JdbcClient.create(new SingleConnectionDataSource(connection, true));
    }

    List<Link> openLinks() {
        links.removeIf(link -> link.socket().isClosed());
        return List.copyOf(links);
    }

    Login login() {
        Properties properties = new Properties();
        properties.putAll(vendor.driverProperties());
        properties.setProperty("socketFactory", WatchedSockets.class.getName());
        String url = vendor.driverUrl(requireNonNull(settings.url()));
        return new Login(
                new DriverDataSource(url, null, properties, settings.username(), settings.password()), loginLimit);
    }

    @Override
    public Connection getConnection() throws SQLException {
        try (Login login = login()) {
            Connection connection = login.connect();
            try {
                Backend backend = vendor.backendOf(clientOn(connection));
                backend.setUp(connection);
                login.socket().ifPresent(socket -> links.add(new Link(socket, backend)));
                return connection;
            } catch (DataAccessException failure) {
                JdbcUtils.closeConnection(connection);
                throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure);
            }
        }
    }

    @Override
    public Connection getConnection(String username, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("A database has one user");
    }

    /** A pool that is closing waits this long for a login that is under way. */
    @Override
    public int getLoginTimeout() {
        return 1;
    }

    /** Each {@link Login} has a limit of its own, which holds for both drivers. */
    @Override
    public void setLoginTimeout(int seconds) {}
}
