package dev.freshet.api.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.freshet.api.input.Fields;
import dev.freshet.api.schedule.ScheduleBody;
import dev.freshet.engine.DeclaredIndex;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.sql.Quoting;
import dev.freshet.view.Build;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.ViewRequest;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

@Schema(name = "ViewDefinition", example = """
        {"name": "scott.mv_emp", "query": "select job, sum(sal) as sum_sal from emp group by job",
         "searchPath": ["scott"], "refreshMethod": "FAST", "createLogs": true}""")
record DefinitionBody(
        @Schema(description = "A SQL name. With no schema, the view goes in the first of its search path.") @Nullable
        String name,

        @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
        String query,

        @Schema(description = "Schemas for the query's unqualified names. By default, the database's.") @Nullable
        List<String> searchPath,

        @Schema(description = "The zone that the query runs in. By default, the database's.") @Nullable
        String timeZone,

        @Schema(
                description = "For a refresh that names none. FAST refuses a view that cannot be refreshed fast.",
                defaultValue = "FORCE")
        @Nullable
        RefreshMethod refreshMethod,

        @Schema(
                description = "COMMIT keeps the view equal to its query in every transaction that writes.",
                defaultValue = "DEMAND")
        @Nullable
        RefreshOn refreshOn,

        @Schema(
                description =
                        "Reading the view gives its query's present result: the stored rows, corrected by the pending changes. PostgreSQL only.",
                defaultValue = "false")
        @Nullable
        Boolean realTime,

        @Schema(defaultValue = "IMMEDIATE") @Nullable Build build,

        @Schema(description = "Create or extend the logs that the view needs.", defaultValue = "false") @Nullable
        Boolean createLogs,

        @Nullable List<IndexBody> indexes,

        @Schema(description = "Conditions that every row of the view must meet.") @Nullable
        List<String> checks,

        @Nullable ScheduleBody schedule) {

    @Schema(name = "ViewIndex")
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record IndexBody(
            @Schema(
                    description = "The view's columns, as SQL names. Empty for an index that has a definition.",
                    requiredMode = Schema.RequiredMode.REQUIRED)
            @Nullable
            List<String> columns,

            @Schema(
                    description = "What follows the table's name in CREATE INDEX. PostgreSQL only.",
                    example = "USING gin (tags)")
            @Nullable
            String definition,

            @Schema(defaultValue = "false") @Nullable Boolean unique,

            @Schema(description = "What the index is called once the view is ejected.") @Nullable
            String name) {

        static IndexBody of(DeclaredIndex index) {
            DeclaredIndex quoted = index.withNames(Quoting::name);
            return new IndexBody(quoted.columns(), index.definition(), index.unique(), quoted.name());
        }

        DeclaredIndex index() {
            return new DeclaredIndex(
                    definition == null ? Fields.required("indexes.columns", columns) : Fields.orEmpty(columns),
                    Boolean.TRUE.equals(unique),
                    definition,
                    name);
        }
    }

    ViewRequest request(Instant now) {
        return request(Fields.required("name", name), now);
    }

    ViewRequest request(String defaultName, Instant now) {
        return new ViewRequest(
                Objects.requireNonNullElse(name, defaultName),
                Fields.required("query", query),
                searchPath,
                timeZone,
                Objects.requireNonNullElse(refreshMethod, RefreshMethod.FORCE),
                Objects.requireNonNullElse(refreshOn, RefreshOn.DEMAND),
                Boolean.TRUE.equals(realTime),
                Objects.requireNonNullElse(build, Build.IMMEDIATE),
                Boolean.TRUE.equals(createLogs),
                Fields.orEmpty(indexes).stream().map(IndexBody::index).toList(),
                Fields.orEmpty(checks),
                schedule == null ? null : schedule.schedule(now));
    }
}
