package io.runnel.github;

import io.runnel.schemas.Internal;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a parsed answer to what its record declares. Any JSON object binds to any record, so that
 * {@code {}} would otherwise pass for an idle runner, or a run without jobs.
 */
@Internal
public final class Shape {
  private Shape() {}

  /** Whether all that is not marked nullable is there, and each id is one. */
  public static boolean isWhole(@Nullable Object value) {
    if (value instanceof Object[] items) {
      return Stream.of(items).allMatch(Shape::isWhole);
    }
    if (value instanceof Record record) {
      return Stream.of(record.getClass().getRecordComponents()).allMatch(part -> has(record, part));
    }
    return value != null;
  }

  private static boolean has(Record record, RecordComponent part) {
    Method accessor = part.getAccessor();
    accessor.setAccessible(true);
    try {
      Object value = accessor.invoke(record);
      return (part.getName().equals("id") && value instanceof Long id)
          ? id > 0
          : fits(value, part.getAnnotatedType());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(part + " cannot be read.", e);
    }
  }

  private static boolean fits(@Nullable Object value, AnnotatedType type) {
    if (value instanceof List<?> items && type instanceof AnnotatedParameterizedType list) {
      return items.stream().allMatch(item -> fits(item, list.getAnnotatedActualTypeArguments()[0]));
    }
    return value == null ? type.isAnnotationPresent(Nullable.class) : isWhole(value);
  }
}
