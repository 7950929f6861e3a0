package dev.freshet.view;

import dev.freshet.engine.DeclaredIndex;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.timing.Schedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A definition as it was sent: names are still SQL text, and the settings may be left to the database. */
public record ViewRequest(
        String name,
        String query,
        @Nullable List<String> searchPath,
        @Nullable String timeZone,
        RefreshMethod refreshMethod,
        RefreshOn refreshOn,
        boolean realTime,
        Build build,
        boolean createLogs,
        List<DeclaredIndex> indexes,
        List<String> checks,
        @Nullable Schedule schedule) {
    public ViewRequest withQuery(String text) {
        return new ViewRequest(
                name,
                text,
                searchPath,
                timeZone,
                refreshMethod,
                refreshOn,
                realTime,
                build,
                createLogs,
                indexes,
                checks,
                schedule);
    }
}
