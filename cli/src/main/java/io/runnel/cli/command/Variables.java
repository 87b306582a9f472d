package io.runnel.cli.command;

import io.runnel.schemas.Internal;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;

/**
 * Gives a flag that was left out the value of its variable. An option has one if it is declared
 * with {@code descriptionKey = "RUNNEL_..."}, which picocli otherwise uses only for translations.
 */
@Internal
public final class Variables implements IDefaultValueProvider {
  private final Map<String, String> environment;

  public Variables(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public @Nullable String defaultValue(ArgSpec flag) {
    String value = environment.get(Objects.toString(flag.descriptionKey(), ""));
    return value == null || value.isBlank() ? null : value;
  }
}
