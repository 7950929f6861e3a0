package dev.freshet.support;

import dev.freshet.embedded.Binaries;
import dev.freshet.embedded.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.SpringApplication;
import org.springframework.util.FileSystemUtils;

/** An embedded server in a temporary folder. It keeps its port across restarts. */
public final class PrivatePostgres extends Postgres implements AutoCloseable {
    private final Path folder;
    private final Cluster cluster;
    private final Map<String, String> settings = new TreeMap<>(Map.of("fsync", "off", "max_connections", "200"));

    private PrivatePostgres(Path folder, Map<String, String> chosen) throws IOException {
        super("127.0.0.1", Cluster.freePort(0));
        this.folder = folder;
        settings.putAll(chosen);
        cluster = new Cluster(Binaries.unpackedIn(Path.of("target")), folder);
        cluster.initialize(Files.writeString(folder.resolve("password"), PASSWORD), "--no-sync");
    }

    static PrivatePostgres create(Map<String, String> settings) {
        try {
            PrivatePostgres server = new PrivatePostgres(Files.createTempDirectory("freshet-test-"), settings);
            server.start();
            server.createOwner();
            return server;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A hot standby that streams from this server, made from a copy of its files while it is stopped for a moment. */
    public PrivatePostgres startStandby() {
        try {
            Path copy = Files.createTempDirectory("freshet-test-");
            stop();
            FileSystemUtils.copyRecursively(folder.resolve("data"), copy.resolve("data"));
            start();
            Files.createFile(copy.resolve("data/standby.signal"));
            Files.writeString(
                    copy.resolve("data/postgresql.auto.conf"),
                    "primary_conninfo = 'host=%s port=%d user=%s password=%s'%n"
                            .formatted(host(), port(), SUPERUSER, PASSWORD));
            Files.setPosixFilePermissions(copy.resolve("data"), PosixFilePermissions.fromString("rwx------"));
            PrivatePostgres standby = new PrivatePostgres(copy, Map.of("hot_standby_feedback", "on"));
            standby.start();
            return standby;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static Postgres startUntilExit() {
        PrivatePostgres server = create(Map.of());
        // These handlers run once every service in the JVM has closed.
        SpringApplication.getShutdownHandlers().add(server::close);
        return server;
    }

    public void start() {
        try {
            cluster.start(port(), settings);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public void stop() {
        stop(Cluster.Shutdown.FAST);
    }

    /** Stops with no checkpoint, so that the next start has to recover. */
    public void crash() {
        stop(Cluster.Shutdown.IMMEDIATE);
    }

    public void restart() {
        stop();
        start();
    }

    @Override
    public void close() {
        crash();
        FileSystemUtils.deleteRecursively(folder.toFile());
    }

    private void stop(Cluster.Shutdown shutdown) {
        try {
            cluster.stop(shutdown);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
