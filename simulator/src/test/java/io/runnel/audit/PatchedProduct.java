package io.runnel.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/** The rules and the actuator with one place changed, compiled from a copy of that file. */
public final class PatchedProduct {
  public static final String RULES = "rules/src/main/java/io/runnel/scaler/rules/";
  public static final String ACTUATOR = "actuator/src/main/java/io/runnel/actuator/";
  private static final List<String> PACKAGES =
      List.of("io.runnel.scaler.rules.", "io.runnel.actuator.");

  private final Path classes;

  private PatchedProduct(Path classes) {
    this.classes = classes;
  }

  public static PatchedProduct in(Path folder, String file, String text, String replacement)
      throws IOException {
    Path original = Path.of(System.getProperty("runnel.root"), file);
    String source = Files.readString(original);
    assertThat(source).as("the text to patch in " + file).containsOnlyOnce(text);
    Path copy =
        Files.writeString(
            folder.resolve(original.getFileName()), source.replace(text, replacement));
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.toString(),
                copy.toString());
    assertThat(status).as("javac's exit status").isZero();
    return new PatchedProduct(folder);
  }

  /** Defines both anew, and with them the classes whose names start with {@code users}. */
  public Class<?> load(Class<?> type, String users) throws ClassNotFoundException {
    return new ClassLoader(PatchedProduct.class.getClassLoader()) {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (PACKAGES.stream().noneMatch(name::startsWith) && !name.startsWith(users)) {
          return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded == null ? define(name) : loaded;
      }

      private Class<?> define(String name) throws ClassNotFoundException {
        String file = name.replace('.', '/') + ".class";
        Path patched = classes.resolve(file);
        try (InputStream in =
            Files.exists(patched) ? Files.newInputStream(patched) : getResourceAsStream(file)) {
          byte[] bytes = in.readAllBytes();
          return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
          throw new ClassNotFoundException(name, e);
        }
      }
    }.loadClass(type.getName());
  }
}
