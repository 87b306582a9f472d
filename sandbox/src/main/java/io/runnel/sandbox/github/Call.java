package io.runnel.sandbox.github;

import java.util.regex.Pattern;

/** The kinds of API call, by which calls are routed, counted and made to fail. */
public enum Call {
  CREATE_RUNNER("POST", "SCOPE/actions/runners/generate-jitconfig"),
  LIST_RUNNERS("GET", "SCOPE/actions/runners"),
  GET_RUNNER("GET", "SCOPE/actions/runners/ID"),
  DELETE_RUNNER("DELETE", "SCOPE/actions/runners/ID"),
  LIST_GROUPS("GET", "OWNER/actions/runner-groups"),
  LIST_GROUP_REPOSITORIES("GET", "ORG/actions/runner-groups/ID/repositories"),
  LIST_GROUP_ORGANIZATIONS("GET", "ENTERPRISE/actions/runner-groups/ID/organizations"),
  LIST_HOOKS("GET", "HOOKED/hooks"),
  GET_HOOK("GET", "HOOKED/hooks/ID"),
  GET_HOOK_CONFIG("GET", "HOOK/config"),
  LIST_DELIVERIES("GET", "HOOK/deliveries"),
  GET_DELIVERY("GET", "HOOK/deliveries/ROW"),
  REDELIVER("POST", "HOOK/deliveries/ROW/attempts"),
  GET_REPOSITORY("GET", "REPO"),
  LIST_RUNS("GET", "REPO/actions/runs"),
  GET_RUN("GET", "REPO/actions/runs/ID"),
  LIST_JOBS("GET", "REPO/actions/runs/ID(?:/attempts/1)?/jobs"),
  GET_JOB("GET", "REPO/actions/jobs/ID"),
  RERUN_JOB("POST", "REPO/actions/jobs/ID/rerun"),
  RERUN_FAILED_JOBS("POST", "REPO/actions/runs/ID/rerun-failed-jobs"),
  CREATE_CHECK("POST", "REPO/check-runs"),
  UPDATE_CHECK("PATCH", "REPO/check-runs/ID"),
  LIST_CHECKS("GET", "REPO/commits/(?<commit>NAME)/check-runs"),
  GET_APP("GET", "(?<scope>app)"),
  LIST_INSTALLATIONS("GET", "(?<scope>app)/installations"),
  GET_INSTALLATION("GET", "HOOKED/installation"),
  CREATE_TOKEN("POST", "(?<scope>app)/installations/ID/access_tokens"),
  LIST_INSTALLATION_REPOSITORIES("GET", "installation/repositories(?<scope>)"),
  GET_RATE_LIMIT("GET", "rate_limit(?<scope>)"),
  CREATE_REGISTRATION_TOKEN("POST", "SCOPE/actions/runners/registration-token"),
  CREATE_ADMIN_TOKEN("POST", "actions/runner-registration"),

  FIND_SET_GROUPS("GET", "rest/_apis/runtime/runnergroups/?"),
  FIND_SETS("GET", "SETS"),
  GET_SET("GET", "SETS/ID"),
  CREATE_SET("POST", "SETS"),
  UPDATE_SET("PATCH", "SETS/ID"),
  DELETE_SET("DELETE", "SETS/ID"),
  CREATE_SET_RUNNER("POST", "SETS/ID/generatejitconfig"),
  FIND_SET_RUNNERS("GET", "AGENTS"),
  GET_SET_RUNNER("GET", "AGENTS/ID"),
  DELETE_SET_RUNNER("DELETE", "AGENTS/ID"),
  OPEN_SESSION("POST", "SETS/ID/sessions"),
  REFRESH_SESSION("PATCH", "SETS/ID/sessions/(?<session>NAME)"),
  CLOSE_SESSION("DELETE", "SETS/ID/sessions/(?<session>NAME)"),
  POLL("GET", "scalesets/message"),
  ACKNOWLEDGE("DELETE", "scalesets/message/ID"),
  ACQUIRE("POST", "SETS/ID/acquirejobs"),
  LIST_ACQUIRABLE("GET", "SETS/ID/acquirablejobs");

  final String method;
  final Pattern path;
  private final boolean rest;

  Call(String method, String template) {
    this.method = method;
    String regex =
        template
            .replace("SETS", "rest/_apis/runtime/runnerscalesets")
            .replace("AGENTS", "rest/_apis/distributedtask/pools/0/agents")
            .replace("SCOPE", "(?<scope>repos/NAME/NAME|orgs/NAME|enterprises/NAME)")
            .replace("OWNER", "(?<scope>orgs/NAME|enterprises/NAME)")
            .replace("HOOKED", "(?<scope>repos/NAME/NAME|orgs/NAME)")
            .replace(
                "HOOK",
                "(?<scope>repos/NAME/NAME|orgs/NAME|app)/(?:(?<!^/app/)hooks/ID|(?<=/app/)hook)")
            .replace("REPO", "(?<scope>repos/NAME/NAME)")
            .replace("ORG", "(?<scope>orgs/NAME)")
            .replace("ENTERPRISE", "(?<scope>enterprises/NAME)")
            .replace("NAME", "[^/]+")
            .replace("ID", "(?<id>\\d{1,18})")
            .replace("ROW", "(?<row>\\d{1,19})");
    // GitHub Enterprise Server has the same API under a prefix.
    this.path = Pattern.compile("(?:/api/v3)?/" + regex);
    this.rest = !regex.startsWith("rest/") && !regex.startsWith("scalesets/");
  }

  /** Whether it goes to the REST API, and not to the Actions service. */
  public boolean isRest() {
    return rest;
  }
}
