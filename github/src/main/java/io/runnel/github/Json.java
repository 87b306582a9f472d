package io.runnel.github;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.runnel.schemas.Internal;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** Binds GitHub's JSON to records as it streams by, and skips what a record does not name. */
@Internal
public final class Json {
  static final int MAX_DEPTH = 100;
  static final int MAX_TOKENS = 500_000;
  static final int MAX_STRING = 1_000_000;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxTokenCount(MAX_TOKENS)
                          .maxStringLength(MAX_STRING)
                          .build())
                  .build())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .annotationIntrospector(new SkipUnknown())
          .build();

  private Json() {}

  /** Merely tolerating unknown fields would have Jackson buffer them until the record is built. */
  private static final class SkipUnknown extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public JsonIgnoreProperties.Value findPropertyIgnoralByName(
        MapperConfig<?> config, Annotated type) {
      return JsonIgnoreProperties.Value.forIgnoreUnknown(true);
    }
  }
}
