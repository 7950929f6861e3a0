package dev.freshet.script;

import dev.freshet.engine.DeclaredIndex;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.ViewSettings;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.timing.Schedule;
import dev.freshet.view.Build;
import dev.freshet.view.Definition;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.ViewRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A view's definition, as statements change one part of it or another. */
final class ViewRequestBuilder {
    private final QualifiedName name;
    private final String query;
    private final ViewSettings settings;
    final Set<DeclaredIndex> indexes = new LinkedHashSet<>();
    final Set<String> checks = new LinkedHashSet<>();
    RefreshMethod method = RefreshMethod.FORCE;
    Build build = Build.IMMEDIATE;
    boolean onCommit;
    boolean realTime;
    boolean createLogs;

    @Nullable
    Schedule schedule;

    ViewRequestBuilder(QualifiedName name, String query, ViewSettings settings) {
        this.name = name;
        this.query = query;
        this.settings = settings;
    }

    static ViewRequestBuilder of(
            QualifiedName name, Definition definition, RefreshOn refreshOn, @Nullable Schedule schedule) {
        ViewRequestBuilder builder = new ViewRequestBuilder(name, definition.query(), definition.settings());
        definition.indexes().stream()
                .map(index -> index.withNames(Quoting::name))
                .forEach(builder.indexes::add);
        builder.checks.addAll(definition.checks());
        builder.method = definition.refreshMethod();
        builder.build = definition.build();
        builder.createLogs = definition.createLogs();
        builder.onCommit = refreshOn == RefreshOn.COMMIT;
        builder.schedule = schedule;
        return builder;
    }

    ViewRequest request() {
        return request(build, createLogs);
    }

    ViewRequest request(Build when, boolean withLogs) {
        return new ViewRequest(
                name.sql(),
                query,
                settings.searchPath().stream().map(Quoting::name).toList(),
                settings.timeZone(),
                method,
                onCommit ? RefreshOn.COMMIT : RefreshOn.DEMAND,
                realTime,
                when,
                withLogs,
                List.copyOf(indexes),
                List.copyOf(checks),
                schedule);
    }
}
