package io.runnel.github;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.runnel.schemas.Internal;
import io.runnel.schemas.RunnerGroup;
import io.runnel.schemas.RunnerGroup.Visibility;
import io.runnel.schemas.Scope;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runner groups, and the repositories that may use them. */
public final class RunnerGroups {
  private static final String PATH = "/actions/runner-groups";

  /** A repository has no groups, yet GitHub requires this id of its runners. */
  private static final long REPOSITORY_GROUP = 1;

  private record Group(
      long id,
      String name,
      @JsonProperty("default") boolean isDefault,
      boolean inherited,
      @Nullable String visibility,
      boolean allowsPublicRepositories,
      boolean restrictedToWorkflows,
      @Nullable List<String> selectedWorkflows) {}

  /** A group whose runners get only the jobs of these workflows. */
  @Internal
  public record Restricted(String name, boolean isDefault, List<String> workflows) {}

  private record Listed(int totalCount, List<Group> runnerGroups) {}

  private record Members(int totalCount, List<Repository> repositories) {}

  private final RestClient api;

  RunnerGroups(RestClient api) {
    this.api = api;
  }

  /** The groups that an organization has or inherits. */
  public List<RunnerGroup> of(String organization, Priority priority) {
    Scope scope = new Scope(Scope.Kind.ORGANIZATION, organization);
    return list(scope, priority).stream().map(group -> describe(scope, group, priority)).toList();
  }

  /** Those of an organization's or an enterprise's own groups that are kept for some workflows. */
  @Internal
  public List<Restricted> restricted(Scope scope, Priority priority) {
    return list(scope, priority).stream()
        .filter(group -> group.restrictedToWorkflows() && !group.inherited())
        .map(
            group ->
                new Restricted(
                    group.name(),
                    group.isDefault(),
                    Objects.requireNonNullElse(group.selectedWorkflows(), List.of())))
        .toList();
  }

  long idOf(Scope scope, @Nullable String name) {
    if (scope.kind() == Scope.Kind.REPOSITORY) {
      return REPOSITORY_GROUP;
    }
    List<Group> own =
        list(scope, Priority.START).stream().filter(group -> !group.inherited()).toList();
    return own.stream()
        .filter(group -> name == null ? group.isDefault() : name.equalsIgnoreCase(group.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new GitHubException(
                    404,
                    "The %s has no runner group \"%s\". Create it, or name one of: %s."
                        .formatted(
                            scope,
                            name == null ? "Default" : name,
                            Text.printable(
                                own.stream().map(Group::name).collect(Collectors.joining(", "))))))
        .id();
  }

  private List<Group> list(Scope scope, Priority priority) {
    Call call = Call.get("list_groups", scope, PATH, priority);
    List<Group> groups = api.all(call, Listed.class, Listed::runnerGroups, Listed::totalCount);
    if (groups.isEmpty()) {
      // The default group cannot be deleted.
      throw Answer.unreadable(call, 200);
    }
    return groups;
  }

  private RunnerGroup describe(Scope scope, Group group, Priority priority) {
    if (group.visibility() == null) {
      throw Answer.unreadable(Call.get("list_groups", scope, PATH, priority), 200);
    }
    Visibility visibility =
        switch (group.visibility()) {
          case "selected" -> Visibility.SELECTED;
          case "private" -> Visibility.PRIVATE;
          default -> Visibility.ALL;
        };
    List<String> repositories =
        visibility != Visibility.SELECTED
            ? List.of()
            : api
                .all(
                    Call.get(
                        "list_group_repositories",
                        scope,
                        PATH + "/" + group.id() + "/repositories",
                        priority),
                    Members.class,
                    Members::repositories,
                    Members::totalCount)
                .stream()
                .map(repository -> repository.ownerAndName().toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    return new RunnerGroup(
        group.name(),
        group.isDefault(),
        group.inherited(),
        visibility,
        group.allowsPublicRepositories(),
        repositories);
  }
}
