package io.runnel.cli.released;

import static java.lang.reflect.Modifier.isAbstract;
import static java.lang.reflect.Modifier.isFinal;
import static java.lang.reflect.Modifier.isProtected;
import static java.lang.reflect.Modifier.isPublic;
import static java.lang.reflect.Modifier.isStatic;
import static java.util.stream.Collectors.joining;

import io.runnel.schemas.Internal;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a program can compile and link against, in whichever module a class lies. */
public final class PublicClasses {
  private static final Set<String> OF_EVERY_OBJECT = Set.of("equals", "hashCode", "toString");

  private PublicClasses() {}

  /** All the product's classes on the class path. */
  public static List<Class<?>> all() throws IOException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path path = Path.of(entry);
      if (path.endsWith("classes")) {
        addFrom(path, classes);
      } else if (path.getFileName().toString().matches("runnel-.*\\.jar")) {
        try (FileSystem jar = FileSystems.newFileSystem(path)) {
          addFrom(jar.getPath("/"), classes);
        }
      }
    }
    return classes;
  }

  private static void addFrom(Path root, List<Class<?>> classes)
      throws IOException, ClassNotFoundException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(it -> it.toString().endsWith(".class")).toList()) {
        String name = root.relativize(file).toString().replaceFirst("\\.class$", "");
        classes.add(
            Class.forName(name.replace('/', '.'), false, PublicClasses.class.getClassLoader()));
      }
    }
  }

  public static Promises of(List<Class<?>> classes) {
    Promises promises = new Promises();
    classes.stream().filter(PublicClasses::isOffered).forEach(type -> describe(type, promises));
    return promises;
  }

  private static void describe(Class<?> type, Promises promises) {
    String name = shortened(type.getName());
    promises.offer(
        name, (type.isInterface() ? "interface" : "class") + variables(type.getTypeParameters()));
    boolean open =
        !isFinal(type.getModifiers())
            && !type.isSealed()
            && (type.isInterface()
                || offered(type.getDeclaredConstructors()).findAny().isPresent());
    if (open) {
      promises.offer(name, "can be extended");
    }
    if (!isAbstract(type.getModifiers())) {
      promises.offer(name, "is concrete");
    }
    offered(type.getDeclaredConstructors())
        .forEach(constructor -> promises.offer(name, signature(constructor)));
    for (Class<?> owner : lineage(type).toList()) {
      if (owner != type && owner != Object.class && isOffered(owner)) {
        promises.offer(name, "is " + shortened(owner.getName()));
      }
      if (owner != type && owner.getName().startsWith("java.")) {
        continue;
      }
      offered(owner.getDeclaredFields()).forEach(field -> promises.offer(name, signature(field)));
      offered(owner.getDeclaredMethods())
          .filter(method -> !OF_EVERY_OBJECT.contains(method.getName()))
          .filter(
              method -> owner == type || !owner.isInterface() || !isStatic(method.getModifiers()))
          .forEach(
              method ->
                  promises.offer(
                      name,
                      (open && isFinal(method.getModifiers()) ? "final " : "")
                          + signature(method)));
    }
    if (open) {
      Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
          .filter(method -> isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
          .forEach(method -> promises.need(name, signature(method)));
    }
  }

  private static Stream<Class<?>> lineage(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(Stream.<Class<?>>of(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(
        Stream.of(type), parents.filter(Objects::nonNull).flatMap(PublicClasses::lineage));
  }

  private static boolean isOffered(Class<?> type) {
    return isVisible(type.getModifiers())
        && !type.isAnnotationPresent(Internal.class)
        && (type.getEnclosingClass() == null || isOffered(type.getEnclosingClass()));
  }

  private static <M extends AccessibleObject & Member> Stream<M> offered(M[] members) {
    return Stream.of(members)
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
        .filter(member -> !member.isAnnotationPresent(Internal.class));
  }

  private static boolean isVisible(int modifiers) {
    return isPublic(modifiers) || isProtected(modifiers);
  }

  private static String signature(Field field) {
    return modifiers(field) + field.getName() + ": " + nameOf(field.getGenericType());
  }

  private static String signature(Executable callable) {
    return modifiers(callable)
        + (callable instanceof Constructor<?> ? "new" : callable.getName())
        + variables(callable.getTypeParameters())
        + "("
        + listed(callable.getGenericParameterTypes(), PublicClasses::nameOf)
        + (callable.isVarArgs() ? "...)" : ")")
        + (callable instanceof Method method ? ": " + nameOf(method.getGenericReturnType()) : "")
        + (callable.getExceptionTypes().length == 0
            ? ""
            : " throws " + listed(callable.getGenericExceptionTypes(), PublicClasses::nameOf));
  }

  private static String modifiers(Member member) {
    return (isProtected(member.getModifiers()) ? "protected " : "")
        + (isStatic(member.getModifiers()) ? "static " : "");
  }

  private static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0
        ? ""
        : "<"
            + listed(
                variables,
                it -> it.getName() + " extends " + listed(it.getBounds(), PublicClasses::nameOf))
            + ">";
  }

  private static <T> String listed(T[] items, Function<T, String> name) {
    return Stream.of(items).map(name).collect(joining(", "));
  }

  private static String nameOf(Type type) {
    return shortened(type.getTypeName());
  }

  private static String shortened(String names) {
    return names.replaceAll("\\b(io\\.runnel\\.|java\\.(lang|util|time)\\.(?=[A-Z]))", "");
  }
}
