package io.runnel.e2e;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** How a benchmark reports. A miss is printed like any other figure. */
final class Figures {
  /** A published figure is the median of this many runs. */
  static final int RUNS = Integer.getInteger("runnel.runs", 3);

  private Figures() {}

  static void print(String format, Object... values) {
    System.out.println("| " + String.format(Locale.ROOT, format, values));
  }

  static void judge(boolean met, String format, Object... values) {
    print((met ? "met     " : "MISSED  ") + format, values);
  }

  static double percentile(Collection<? extends Number> samples, double percent) {
    double[] sorted = samples.stream().mapToDouble(Number::doubleValue).sorted().toArray();
    return sorted[Math.max(0, (int) Math.ceil(percent / 100 * sorted.length) - 1)];
  }

  static double median(Collection<? extends Number> samples) {
    return percentile(samples, 50);
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  /** What these processes take together over the next seconds. */
  static double percentOfACore(int seconds, long... pids) throws InterruptedException {
    long before = cpuMillis(pids);
    Thread.sleep(1000L * seconds);
    return (cpuMillis(pids) - before) / (10.0 * seconds);
  }

  static long cpuMillis(long... pids) {
    return Arrays.stream(pids)
        .map(
            pid ->
                ProcessHandle.of(pid)
                    .orElseThrow()
                    .info()
                    .totalCpuDuration()
                    .orElseThrow()
                    .toMillis())
        .sum();
  }

  static <T> double median(Collection<T> runs, ToDoubleFunction<T> figure) {
    return median(runs.stream().map(figure::applyAsDouble).toList());
  }

  /** Rss counts a page for each process that maps it, and Pss divides it among them. */
  static double megabytes(String measure, long... pids) {
    return Arrays.stream(pids)
            .mapToObj(pid -> Testbed.read(Path.of("/proc/" + pid + "/smaps_rollup")))
            .flatMap(String::lines)
            .filter(line -> line.startsWith(measure + ":"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum()
        / 1024.0;
  }
}
