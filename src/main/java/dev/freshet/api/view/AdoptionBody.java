package dev.freshet.api.view;

import dev.freshet.api.schedule.ScheduleBody;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.view.Build;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.ViewRequest;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(name = "Adoption", description = "A definition's fields, apart from those that the native view gives.")
record AdoptionBody(
        @Schema(description = "By default, the database's and then the view's own schema.") @Nullable
        List<String> searchPath,

        @Nullable String timeZone,
        @Schema(defaultValue = "FORCE") @Nullable RefreshMethod refreshMethod,
        @Schema(defaultValue = "DEMAND") @Nullable RefreshOn refreshOn,
        @Schema(defaultValue = "false") @Nullable Boolean realTime,
        @Schema(defaultValue = "IMMEDIATE") @Nullable Build build,
        @Schema(defaultValue = "true") @Nullable Boolean createLogs,

        @Schema(description = "Beside those that it has.") @Nullable
        List<DefinitionBody.IndexBody> indexes,

        @Nullable List<String> checks,
        @Nullable ScheduleBody schedule) {

    static final AdoptionBody DEFAULTS = new AdoptionBody(null, null, null, null, null, null, null, null, null, null);

    ViewRequest request(String name, String query, Instant now) {
        return new DefinitionBody(
                        name,
                        query,
                        searchPath,
                        timeZone,
                        refreshMethod,
                        refreshOn,
                        realTime,
                        build,
                        !Boolean.FALSE.equals(createLogs),
                        indexes,
                        checks,
                        schedule)
                .request(now);
    }
}
