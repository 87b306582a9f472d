package io.runnel.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Rules that differ from the product's in one place, compiled from a copy of their source. */
public final class PatchedRules {
  private static final String PACKAGE = "io.runnel.scaler.rules.";

  private final Path classes;

  private PatchedRules(Path classes) {
    this.classes = classes;
  }

  public static PatchedRules in(Path folder, String file, String text, String replacement)
      throws IOException {
    String source =
        Files.readString(
            Path.of(
                System.getProperty("runnel.root"),
                "rules/src/main/java",
                PACKAGE.replace('.', '/'),
                file));
    assertThat(source).as("the text to patch in " + file).containsOnlyOnce(text);
    Path copy = Files.writeString(folder.resolve(file), source.replace(text, replacement));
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
    return new PatchedRules(folder);
  }

  /** Defines the rules anew, and with them the classes whose names start with {@code users}. */
  public Class<?> load(Class<?> type, String users) throws ClassNotFoundException {
    return new ClassLoader(PatchedRules.class.getClassLoader()) {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(PACKAGE) && !name.startsWith(users)) {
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
