package io.runnel.cli.hub;

/** A rate with a burst. Only the event loop touches it. */
final class Allowance {
  private final int perSecond;
  private final int burst;
  private final String what;
  private double left;
  private long leftAt = System.nanoTime();

  Allowance(int perSecond, int burst, String what) {
    this.perSecond = perSecond;
    this.burst = burst;
    this.what = what;
    this.left = burst;
  }

  void spend(int amount) {
    long now = System.nanoTime();
    left = Math.min(burst, left + (now - leftAt) / 1e9 * perSecond);
    leftAt = now;
    if (left < amount) {
      throw new Refusal(429, "A cluster may make " + perSecond + " " + what + ".");
    }
    left -= amount;
  }
}
