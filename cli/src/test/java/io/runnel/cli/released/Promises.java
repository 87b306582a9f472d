package io.runnel.cli.released;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a release offers: subjects, such as a class or a command, each with its facts. A later
 * release keeps every fact, and gives an old subject no new need.
 */
public final class Promises {
  private static final String NEEDS = "needs ";
  private static final String INDENT = "  ";

  private final SortedMap<String, SortedSet<String>> subjects = new TreeMap<>();

  public static Promises parse(List<String> lines) {
    Promises promises = new Promises();
    String subject = "";
    for (String line : lines) {
      if (line.startsWith(INDENT)) {
        promises.offer(subject, line.strip());
      } else {
        subject = line;
        promises.offer(subject);
      }
    }
    return promises;
  }

  void offer(String subject, String... facts) {
    subjects.computeIfAbsent(subject, key -> new TreeSet<>()).addAll(List.of(facts));
  }

  /** Something that the user must supply. It may be dropped, but not added. */
  void need(String subject, String what) {
    offer(subject, NEEDS + what);
  }

  public SortedSet<String> factsOf(String subject) {
    return subjects.getOrDefault(subject, new TreeSet<>());
  }

  public List<String> subjectsWith(String fact) {
    return subjects.keySet().stream().filter(subject -> factsOf(subject).contains(fact)).toList();
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    subjects.forEach(
        (subject, facts) -> {
          lines.add(subject);
          facts.forEach(fact -> lines.add(INDENT + fact));
        });
    return lines;
  }

  public List<String> brokenBy(Promises later) {
    List<String> broken = new ArrayList<>();
    subjects.forEach(
        (subject, facts) -> {
          SortedSet<String> kept = later.subjects.get(subject);
          if (kept == null) {
            broken.add(subject + " is gone");
            return;
          }
          facts.stream()
              .filter(fact -> !fact.startsWith(NEEDS) && !kept.contains(fact))
              .forEach(fact -> broken.add(subject + " has lost: " + fact));
          kept.stream()
              .filter(fact -> fact.startsWith(NEEDS) && !facts.contains(fact))
              .forEach(fact -> broken.add(subject + " newly " + fact));
        });
    return broken;
  }
}
