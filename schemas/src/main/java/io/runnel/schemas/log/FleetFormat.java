package io.runnel.schemas.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.runnel.schemas.Internal;
import io.runnel.schemas.wire.Wire;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * The newest format that all of a fleet's scalers are known to read.
 *
 * @param waitingFor what keeps it from rising, for a feature that needs more to quote; else empty
 */
@Internal
public record FleetFormat(int format, String waitingFor) {
  public static final FleetFormat NEWEST = new FleetFormat(Wire.FORMAT, "");
  public static final FleetFormat UNKNOWN =
      new FleetFormat(1, "a scaler to say which format it reads");

  /** After the fleet's name, the key of the scaler's notices among its commands and requests. */
  public static final String KEY = "/#format";

  /** On an event, the newest format that its writer reads. On a notice, the fleet's. */
  public static final String HEADER = "runnel.format";

  private static final String WAITING_HEADER = "runnel.waiting";
  private static final Pattern NUMBER = Pattern.compile("\\d{1,4}");

  /** 0 if the header is missing, as it is from all that 0.1.0 writes. */
  public static int numberIn(Headers headers) {
    String number = text(headers, HEADER);
    return NUMBER.matcher(number).matches() ? Integer.parseInt(number) : 0;
  }

  /** A later release's format is no use to this one. */
  static FleetFormat of(Headers notice) {
    return new FleetFormat(
        Math.max(1, Math.min(Wire.FORMAT, numberIn(notice))), text(notice, WAITING_HEADER));
  }

  public Header[] notice() {
    return new Header[] {
      header(format), new RecordHeader(WAITING_HEADER, waitingFor.getBytes(UTF_8))
    };
  }

  static Header header(int format) {
    return new RecordHeader(HEADER, Integer.toString(format).getBytes(UTF_8));
  }

  private static String text(Headers headers, String key) {
    Header header = headers.lastHeader(key);
    return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
  }
}
