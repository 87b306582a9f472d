package io.runnel.github;

/**
 * Whom a call is made as.
 *
 * @param name picks the budget, and is no secret
 */
record Identity(String name, String scheme, String bearer) {
  Identity(String name, String bearer) {
    this(name, "Bearer", bearer);
  }

  Identity {
    // The JDK would refuse such a header too, but would quote it.
    if (!isToken(bearer)) {
      throw new GitHubException(
          401,
          "The "
              + name
              + " is empty, or holds a space or a character that no token has. Check its file or variable.");
    }
  }

  static boolean isToken(String text) {
    return text.matches("[\\x21-\\x7e]+");
  }

  @Override
  public String toString() {
    return name;
  }
}
