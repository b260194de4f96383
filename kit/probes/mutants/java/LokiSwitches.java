// The switches in mutated Java. Loki puts a copy into each mutated package, and fills in FOLDER.
// The package may have classes of its own with common names, which only an import outranks.
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.Boolean;
import java.lang.Byte;
import java.lang.Character;
import java.lang.Class;
import java.lang.Double;
import java.lang.Enum;
import java.lang.Error;
import java.lang.Float;
import java.lang.IllegalAccessException;
import java.lang.Integer;
import java.lang.Long;
import java.lang.Object;
import java.lang.ReflectiveOperationException;
import java.lang.RuntimeException;
import java.lang.Short;
import java.lang.String;
import java.lang.System;
import java.lang.Throwable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

@SuppressWarnings({"all", "unchecked"})
final class LokiSwitches {
  private static final String PLACE = System.getenv("LOKI_MUTANTS") != null ? System.getenv("LOKI_MUTANTS") : "FOLDER";
  private static final long FIRST_LOGGED_VISITS = 1 << 16;
  private static final long MOST_VISITS = Long.getLong("loki.mostVisits", Long.MAX_VALUE);
  /** A build tool may add these to the class path without saying so in any property. */
  private static final String[] RUNNER_CLASSES = {
    "org.junit.platform.launcher.Launcher",
    "org.junit.platform.engine.TestEngine",
    "org.junit.platform.commons.JUnitException",
    "org.opentest4j.TestAbortedException",
    "org.junit.jupiter.engine.JupiterTestEngine",
    "org.junit.vintage.engine.VintageTestEngine",
    "org.junit.runner.JUnitCore",
  };

  private static final BitSet on = new BitSet();
  private static final BitSet hasLoggedConstant = new BitSet();
  private static final BitSet reachedByTest = new BitSet();
  private static String test = "";
  private static long visits;

  static {
    try {
      for (String line : Files.readAllLines(new File(PLACE, "on").toPath(), StandardCharsets.UTF_8))
        on.set(Integer.parseInt(line.substring(0, line.indexOf('\t'))));
    } catch (IOException error) {
      throw new Error("Loki's switches cannot read their setting.", error);
    }
    if (PLACE.equals(System.getenv("LOKI_TRIALS"))) describeJvm();
  }

  private LokiSwitches() {}

  /** Writes what run-trials.cjs needs to start a JVM like this one. Each entry is a kind, a space and a value. */
  private static void describeJvm() {
    List<String> entries = new ArrayList<String>();
    for (String name : System.getProperties().stringPropertyNames())
      entries.add("property " + name + "=" + System.getProperty(name));
    for (String name : RUNNER_CLASSES) {
      try {
        Class<?> found = Class.forName(name, false, LokiSwitches.class.getClassLoader());
        entries.add("runner " + name + "=" + found.getProtectionDomain().getCodeSource().getLocation());
      } catch (ClassNotFoundException error) {
        entries.add("missing " + name);
      }
    }
    try {
      // A module cannot name these classes unless it requires java.management.
      Object jvm = Class.forName("java.lang.management.ManagementFactory").getMethod("getRuntimeMXBean").invoke(null);
      Object options = Class.forName("java.lang.management.RuntimeMXBean").getMethod("getInputArguments").invoke(jvm);
      for (Object option : (List<?>) options) entries.add("option " + option);
    } catch (ReflectiveOperationException error) {
      entries.add("missing java.management");
    }
    append("jvm-" + java.util.UUID.randomUUID(), String.join("\0", entries));
  }

  private static void append(String name, String text) {
    try (OutputStream file = new FileOutputStream(new File(PLACE, name), true)) {
      file.write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new Error("Loki's switches cannot write their log.", error);
    }
  }

  private static void log(String event, int id, Object detail) {
    append("log", event + "\t" + id + "\t" + detail + "\n");
  }

  static synchronized boolean isOn(int id) {
    if (++visits > MOST_VISITS) throw new Error("Loki ended a mutant that loops for ever.");
    if (visits >= FIRST_LOGGED_VISITS && Long.bitCount(visits) == 1) log("visits", 0, visits);
    String running = System.getProperty("loki.test", "");
    if (!running.equals(test)) reachedByTest.clear();
    test = running;
    if (!reachedByTest.get(id)) log("ran", id, test);
    reachedByTest.set(id);
    return on.get(id);
  }

  /** Whether the switch is on, and so `constant` stands in for a value. */
  static synchronized boolean gives(int id, String constant) {
    if (!isOn(id)) return false;
    if (!hasLoggedConstant.get(id)) log("constant", id, constant);
    hasLoggedConstant.set(id);
    return true;
  }

  static boolean negate(int id, boolean answer) {
    return answer != isOn(id);
  }

  static <T extends Throwable> void rethrow(int id, Throwable error) throws T {
    if (isOn(id)) throw (T) error;
  }

  /** For code that nothing can stand in for. It shows only that the line runs. */
  static void fail(int id) {
    if (gives(id, "throw new Error()")) throw new Error("Loki's mutant");
  }

  static boolean constant(int id, boolean real) {
    return real != gives(id, "!(...)");
  }

  static char constant(int id, char real) {
    return isOn(id) && gives(id, real == '~' ? "'m'" : "'~'") ? (real == '~' ? 'm' : '~') : real;
  }

  /** A 1 often stands for any positive number. */
  private static int otherThan(double real, int usual) {
    return real == 1 || real == usual ? 0 : usual;
  }

  private static boolean givesNumber(int id, double real, int usual) {
    return isOn(id) && gives(id, String.valueOf(otherThan(real, usual)));
  }

  static byte constant(int id, byte real) {
    return givesNumber(id, real, 79) ? (byte) otherThan(real, 79) : real;
  }

  static short constant(int id, short real) {
    return givesNumber(id, real, 7919) ? (short) otherThan(real, 7919) : real;
  }

  static int constant(int id, int real) {
    return givesNumber(id, real, 7919) ? otherThan(real, 7919) : real;
  }

  static long constant(int id, long real) {
    return givesNumber(id, real, 7919) ? otherThan(real, 7919) : real;
  }

  static float constant(int id, float real) {
    return givesNumber(id, real, 7919) ? otherThan(real, 7919) : real;
  }

  static double constant(int id, double real) {
    return givesNumber(id, real, 7919) ? otherThan(real, 7919) : real;
  }

  static <T> T constant(int id, T real) {
    return isOn(id) ? (T) objectFor(id, real) : real;
  }

  private static Object objectFor(int id, Object real) {
    if (real == null) fail(id);
    if (real instanceof Boolean) return constant(id, ((Boolean) real).booleanValue());
    if (real instanceof Character) return constant(id, ((Character) real).charValue());
    if (real instanceof Byte) return constant(id, ((Byte) real).byteValue());
    if (real instanceof Short) return constant(id, ((Short) real).shortValue());
    if (real instanceof Integer) return constant(id, ((Integer) real).intValue());
    if (real instanceof Long) return constant(id, ((Long) real).longValue());
    if (real instanceof Float) return constant(id, ((Float) real).floatValue());
    if (real instanceof Double) return constant(id, ((Double) real).doubleValue());
    if (real instanceof String) return chosen(id, "\"mutant\"", "mutant");
    if (real instanceof List && !((List<?>) real).isEmpty()) return chosen(id, "List.of()", new ArrayList<Object>());
    if (real instanceof Set && !((Set<?>) real).isEmpty()) return chosen(id, "Set.of()", new LinkedHashSet<Object>());
    if (real instanceof Map && !((Map<?, ?>) real).isEmpty())
      return chosen(id, "Map.of()", new LinkedHashMap<Object, Object>());
    if (real instanceof Optional && ((Optional<?>) real).isPresent())
      return chosen(id, "Optional.empty()", Optional.empty());
    if (real.getClass().isArray() && Array.getLength(real) > 0)
      return chosen(id, "{}", Array.newInstance(real.getClass().getComponentType(), 0));
    if (real instanceof Enum) {
      Object[] all = ((Enum<?>) real).getDeclaringClass().getEnumConstants();
      Enum<?> next = (Enum<?>) all[(((Enum<?>) real).ordinal() + 1) % all.length];
      if (next != real) return chosen(id, next.name(), next);
    }
    Object blank = real instanceof Throwable ? null : blankLike(real);
    return chosen(id, blank == null ? "null" : "a blank " + real.getClass().getSimpleName(), blank);
  }

  /**
   * An object of the same class whose fields are all zero or null. A test that only asks for "not null" does not notice
   * it. This returns null if the real object is blank itself, or if the JVM does not let Loki look at it.
   */
  private static Object blankLike(Object real) {
    Class<?> type = real.getClass();
    boolean isValueOfJdk = type.getName().matches("java\\.(math|time)\\.\\w+");
    boolean isOfJdk = type.getClassLoader() == null || type.getName().startsWith("java.");
    if (type.isArray() || type.isSynthetic() || real instanceof Enum || (isOfJdk && !isValueOfJdk)) return null;
    try {
      // Unsafe makes an object without running its constructor. Code in a module can reach it only by reflection.
      Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      unsafe.setAccessible(true);
      Object blank = unsafe.getType().getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), type);
      return (isValueOfJdk ? real.equals(blank) : hasSameFields(real, blank)) ? null : blank;
    } catch (ReflectiveOperationException | RuntimeException closed) {
      return null;
    }
  }

  private static boolean hasSameFields(Object real, Object blank) throws IllegalAccessException {
    for (Class<?> type = real.getClass(); type.getClassLoader() != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.isSynthetic() || Modifier.isStatic(field.getModifiers())) continue;
        field.setAccessible(true);
        if (!Objects.equals(field.get(blank), field.get(real))) return false;
      }
    }
    return true;
  }

  /** For `new Thing()`. It has no input that a test could miss, so a test of its class is enough. */
  static <T> T nullIfOn(int id, T real) {
    return gives(id, "null") ? null : real;
  }

  private static Object chosen(int id, String written, Object constant) {
    gives(id, written);
    return constant;
  }
}
