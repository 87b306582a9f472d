package io.runnel.schemas.wire;

import static java.util.Objects.requireNonNull;

import io.runnel.schemas.Doc;
import io.runnel.schemas.Reason;
import io.runnel.schemas.Sha256;
import io.runnel.schemas.Since;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.AvroTypeException;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Derives Avro from Java: a record is a record, a sealed interface a union, and a nullable field a
 * union with null. Avro's own generator makes mutable beans and types its unions as Object.
 */
final class Bindings {
  private static final String NAMESPACE = "io.runnel";

  private final Map<Class<?>, Binding> known = new HashMap<>();

  private final int format;
  private final boolean leavesOut;

  /**
   * The types as they were in one format. They do not hold what that format lacks, unless it is a
   * field and fields are to be left out.
   */
  Bindings(int format, boolean leavesOut) {
    this.format = format;
    this.leavesOut = leavesOut;
    plain(
        boolean.class,
        Boolean.class,
        Schema.create(Schema.Type.BOOLEAN),
        (v, out) -> out.writeBoolean(v),
        Decoder::readBoolean);
    plain(
        int.class,
        Integer.class,
        Schema.create(Schema.Type.INT),
        (v, out) -> out.writeInt(v),
        Decoder::readInt);
    plain(
        long.class,
        Long.class,
        Schema.create(Schema.Type.LONG),
        (v, out) -> out.writeLong(v),
        Decoder::readLong);
    plain(
        double.class,
        Double.class,
        Schema.create(Schema.Type.DOUBLE),
        (v, out) -> out.writeDouble(v),
        Decoder::readDouble);
    plain(
        String.class,
        Schema.create(Schema.Type.STRING),
        (v, out) -> out.writeString(v),
        Decoder::readString);
    plain(
        byte[].class,
        Schema.create(Schema.Type.BYTES),
        (v, out) -> out.writeBytes(v),
        Bindings::readBytes);
    plain(
        Instant.class,
        LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG)),
        (v, out) -> out.writeLong(v.toEpochMilli()),
        in -> Instant.ofEpochMilli(in.readLong()));
    Map<String, Reason> reasons =
        Stream.of(Reason.values()).collect(Collectors.toMap(Reason::code, reason -> reason));
    plain(
        Reason.class,
        Schema.create(Schema.Type.STRING),
        (v, out) -> out.writeString(v.code()),
        in -> reasons.getOrDefault(in.readString(), Reason.UNKNOWN));
    Schema millis = Schema.create(Schema.Type.LONG);
    millis.addProp("unit", "milliseconds");
    plain(
        Duration.class,
        millis,
        (v, out) -> out.writeLong(v.toMillis()),
        in -> Duration.ofMillis(in.readLong()));
    plain(
        Sha256.class,
        Schema.createFixed("Sha256", null, NAMESPACE, Sha256.LENGTH),
        (v, out) -> out.writeFixed(v.bytes()),
        in -> {
          byte[] bytes = new byte[Sha256.LENGTH];
          in.readFixed(bytes);
          return new Sha256(bytes);
        });
  }

  Binding of(Class<?> type) {
    Binding binding = known.get(type);
    if (binding == null) {
      binding = type.isEnum() ? ofEnum(type) : type.isRecord() ? ofRecord(type) : ofSealed(type);
      known.put(type, binding);
    }
    return binding;
  }

  private Binding of(AnnotatedType type) {
    Binding binding =
        type instanceof AnnotatedParameterizedType list
            ? listOf(of(list.getAnnotatedActualTypeArguments()[0]))
            : of((Class<?>) type.getType());
    return type.isAnnotationPresent(Nullable.class) ? orNull(binding) : binding;
  }

  private Binding ofRecord(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    Binding[] parts = new Binding[components.length];
    Method[] accessors = new Method[components.length];
    Class<?>[] types = new Class<?>[components.length];
    List<Schema.Field> fields = new ArrayList<>();
    for (int i = 0; i < components.length; i++) {
      accessors[i] = components[i].getAccessor();
      accessors[i].setAccessible(true); // Spares a check of the caller on each use.
      types[i] = components[i].getType();
      if (isLater(components[i])) {
        parts[i] = omitted(components[i]);
        continue;
      }
      parts[i] = of(components[i].getAnnotatedType());
      fields.add(
          new Schema.Field(
              components[i].getName(),
              parts[i].schema(),
              text(components[i].getAnnotation(Doc.class)),
              defaultOf(components[i], parts[i].schema())));
    }
    Constructor<?> constructor = reflect(() -> type.getDeclaredConstructor(types));
    constructor.setAccessible(true);
    int[] changed = IntStream.range(0, parts.length).filter(i -> !parts[i].holdsAll()).toArray();
    return new Binding(
        Schema.createRecord(
            type.getSimpleName(), text(type.getAnnotation(Doc.class)), NAMESPACE, false, fields),
        (value, out) -> {
          for (int i = 0; i < parts.length; i++) {
            Method accessor = accessors[i];
            parts[i].writer().write(reflect(() -> accessor.invoke(value)), out);
          }
        },
        in -> {
          @Nullable Object[] values = new Object[parts.length];
          for (int i = 0; i < parts.length; i++) {
            values[i] = parts[i].reader().read(in);
          }
          return reflect(() -> constructor.newInstance(values));
        },
        changed.length == 0
            ? Binding.EVERY_VALUE
            : value -> {
              for (int i : changed) {
                if (!parts[i].holds().test(reflect(() -> accessors[i].invoke(value)))) {
                  return false;
                }
              }
              return true;
            });
  }

  private boolean isLater(AnnotatedElement element) {
    Since since = element.getAnnotation(Since.class);
    return since != null && since.value() > format;
  }

  private Binding omitted(RecordComponent field) {
    Object absent = absent(field.getType());
    return new Binding(
        Schema.create(Schema.Type.NULL),
        (value, out) -> {},
        in -> absent,
        leavesOut ? Binding.EVERY_VALUE : value -> Objects.equals(value, absent));
  }

  /** What a field is in a record that was written before the field existed. */
  private static @Nullable Object absent(Class<?> type) {
    return type == List.class
        ? List.of()
        : type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  /** Tells others' Avro readers the same. */
  private static @Nullable Object defaultOf(RecordComponent field, Schema schema) {
    if (schema.isNullable()) {
      return JsonProperties.NULL_VALUE;
    }
    Object absent = absent(field.getType());
    return absent instanceof Number && !field.isAnnotationPresent(Since.class) ? null : absent;
  }

  private Binding ofSealed(Class<?> type) {
    // The JVM promises no order of permitted subclasses.
    List<Class<?>> cases =
        Stream.of(type.getPermittedSubclasses())
            .filter(member -> !isLater(member))
            .sorted(Comparator.comparing(Class::getSimpleName))
            .toList();
    List<Binding> branches = cases.stream().map(this::of).toList();
    return new Binding(
        Schema.createUnion(branches.stream().map(Binding::schema).toList()),
        (value, out) -> {
          int index = cases.indexOf(requireNonNull(value).getClass());
          out.writeIndex(index);
          branches.get(index).writer().write(value, out);
        },
        in -> branches.get(in.readIndex()).reader().read(in),
        value -> {
          int index = cases.indexOf(requireNonNull(value).getClass());
          return index >= 0 && branches.get(index).holds().test(value);
        });
  }

  private Binding ofEnum(Class<?> type) {
    List<?> constants =
        Stream.of(type.getEnumConstants())
            .filter(constant -> !isLater(reflect(() -> type.getField(((Enum<?>) constant).name()))))
            .toList();
    List<String> symbols = constants.stream().map(constant -> ((Enum<?>) constant).name()).toList();
    return new Binding(
        Schema.createEnum(
            type.getSimpleName(), text(type.getAnnotation(Doc.class)), NAMESPACE, symbols),
        (value, out) -> out.writeEnum(constants.indexOf(requireNonNull(value))),
        in -> constants.get(in.readEnum()),
        constants.size() == type.getEnumConstants().length
            ? Binding.EVERY_VALUE
            : constants::contains);
  }

  private static Binding listOf(Binding item) {
    return new Binding(
        Schema.createArray(item.schema()),
        (value, out) -> {
          List<?> items = (List<?>) requireNonNull(value);
          out.writeArrayStart();
          out.setItemCount(items.size());
          for (Object each : items) {
            out.startItem();
            item.writer().write(each, out);
          }
          out.writeArrayEnd();
        },
        in -> {
          List<@Nullable Object> items = new ArrayList<>();
          for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
            for (long i = 0; i < count; i++) {
              items.add(item.reader().read(in));
            }
          }
          return List.copyOf(items);
        },
        item.holdsAll()
            ? Binding.EVERY_VALUE
            : value -> {
              for (Object each : (List<?>) requireNonNull(value)) {
                if (!item.holds().test(each)) {
                  return false;
                }
              }
              return true;
            });
  }

  private static Binding orNull(Binding present) {
    return new Binding(
        Schema.createUnion(Schema.create(Schema.Type.NULL), present.schema()),
        (value, out) -> {
          out.writeIndex(value == null ? 0 : 1);
          if (value != null) {
            present.writer().write(value, out);
          }
        },
        in -> in.readIndex() == 0 ? null : present.reader().read(in),
        present.holdsAll()
            ? Binding.EVERY_VALUE
            : value -> value == null || present.holds().test(value));
  }

  private <T> void plain(
      Class<T> primitive, Class<T> boxed, Schema schema, Writes<T> writer, Binding.Reader reader) {
    known.put(primitive, plain(boxed, schema, writer, reader));
  }

  private <T> Binding plain(Class<T> type, Schema schema, Writes<T> writer, Binding.Reader reader) {
    Binding binding =
        new Binding(
            schema, (value, out) -> writer.write(type.cast(requireNonNull(value)), out), reader);
    known.put(type, binding);
    return binding;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Avro allocates one of the exact size.
  private static byte[] readBytes(Decoder in) throws IOException {
    return in.readBytes(null).array();
  }

  private static @Nullable String text(@Nullable Doc doc) {
    return doc == null ? null : doc.value();
  }

  private static <T> T reflect(Reflective<T> call) {
    try {
      return call.get();
    } catch (ReflectiveOperationException e) {
      throw new AvroTypeException("A record does not fit its schema", e);
    }
  }

  private interface Writes<T> {
    void write(T value, Encoder out) throws IOException;
  }

  private interface Reflective<T> {
    T get() throws ReflectiveOperationException;
  }
}
