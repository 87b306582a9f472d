package io.runnel.sandbox.github;

/** An error answer of the Actions service, which names a .NET exception. */
final class ServiceRefusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final String type;

  ServiceRefusal(int status, String type, String message) {
    super(message, null, false, false);
    this.status = status;
    this.type = type;
  }

  static ServiceRefusal badToken() {
    return new ServiceRefusal(401, "InvalidTokenException", "The token is not valid.");
  }

  static ServiceRefusal badArgument(String message) {
    return new ServiceRefusal(400, "ArgumentException", message);
  }

  static ServiceRefusal noSet(long id) {
    return new ServiceRefusal(
        404, "RunnerScaleSetNotFoundException", "There is no runner scale set " + id + ".");
  }

  Reply reply() {
    String typeName = "GitHub.Actions.Runtime.WebApi." + type + ", GitHub.Actions.Runtime.WebApi";
    return new Reply(status, Json.object("typeName", typeName, "message", getMessage()));
  }
}
