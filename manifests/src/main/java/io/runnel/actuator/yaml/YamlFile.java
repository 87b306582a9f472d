package io.runnel.actuator.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Reads the documents of a YAML or JSON file, in UTF-8 or in UTF-16 with a byte order mark. */
public final class YamlFile {
  static final int MAX_BYTES = 16 << 20;

  private YamlFile() {}

  interface Opener {
    InputStream open() throws IOException;
  }

  /** Leaves out empty documents, and those from a syntax error on. */
  public static List<Node> read(Path file, Problems problems) {
    return read(file.toString(), () -> Files.newInputStream(file), problems);
  }

  static List<Node> read(String name, Opener file, Problems problems) {
    String cause;
    try (InputStream in = file.open()) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length <= MAX_BYTES) {
        return parse(name, decode(bytes), problems);
      }
      cause = "The file is larger than " + (MAX_BYTES >> 20) + " MB. Split it.";
    } catch (NoSuchFileException e) {
      cause = "There is no such file.";
    } catch (AccessDeniedException e) {
      cause = "The file cannot be read: permission denied.";
    } catch (CharacterCodingException e) {
      cause = "The file is not text in UTF-8 or UTF-16. Save it as UTF-8.";
    } catch (IOException e) {
      cause = "The file cannot be read: " + e.getMessage() + ".";
    }
    problems.add(new Problem(name, 0, cause));
    return List.of();
  }

  public static List<Node> parse(String name, String text, Problems problems) {
    return parse(name, text, 0, problems);
  }

  static List<Node> parse(String name, String text, int linesBefore, Problems problems) {
    // Files joined with cat have a byte order mark in the middle.
    String clean = text.replace("\uFEFF", "");
    // JSON may be indented with tabs, and YAML may not.
    boolean json = clean.stripLeading().startsWith("{") || clean.stripLeading().startsWith("[");
    return new Composer(name, json ? clean.replace('\t', ' ') : clean, linesBefore, problems)
        .documents();
  }

  private static String decode(byte[] bytes) throws CharacterCodingException {
    int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    Charset charset = mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : UTF_8;
    return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }
}
