package io.runnel.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The dashboard's files. They hold no data: the page gets all that it shows from the API. */
final class Dashboard {
  /** Trusted Types with no policy make the browser refuse every way of turning text into markup. */
  static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

  static final File PAGE = read("index.html");

  static final Map<String, File> FILES =
      Stream.of(
              "api.js",
              "chart.js",
              "dom.js",
              "fleet.js",
              "job.js",
              "main.js",
              "pools.js",
              "view.js",
              "words.js",
              "style.css",
              "icon.svg")
          .collect(Collectors.toUnmodifiableMap(name -> "/dashboard/" + name, Dashboard::read));

  record File(String type, String text) {}

  private Dashboard() {}

  private static File read(String name) {
    String type =
        switch (name.substring(name.lastIndexOf('.') + 1)) {
          case "js" -> "text/javascript";
          case "css" -> "text/css";
          case "svg" -> "image/svg+xml";
          default -> "text/html";
        };
    try (InputStream file =
        requireNonNull(Dashboard.class.getResourceAsStream("dashboard/" + name), name)) {
      return new File(type + "; charset=utf-8", new String(file.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
