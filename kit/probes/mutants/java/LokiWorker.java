import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs test methods on request, each time with the project's classes loaded anew. Libraries stay loaded.
 * Its arguments are the class that runs the tests, and the project's own part of the class path.
 * A request is a line of the most visits, a class and its methods. The answer says whether nothing failed, and which
 * methods passed. Tabs separate the parts.
 */
public abstract class LokiWorker {
  private final Set<String> passed = new LinkedHashSet<>();
  private final Set<String> failed = new HashSet<>();

  abstract void run(Class<?> testClass, Set<String> methods);

  /** Without the parameters and the number of a case. */
  static String plain(String method) {
    return method.replaceFirst("(?s)[(\\[].*", "");
  }

  /** Tells the switches who reaches them. */
  final void starts(String method) {
    System.setProperty("loki.test", method);
  }

  /** The method is empty for what belongs to a whole class. */
  final synchronized void ends(String method, boolean hasPassed) {
    (hasPassed ? passed : failed).add(method);
    starts("");
  }

  public static void main(String[] args) throws Exception {
    URL[] ownClasses = new URL[args.length - 1];
    for (int index = 1; index < args.length; index++) ownClasses[index - 1] = new File(args[index]).toURI().toURL();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setIn(new ByteArrayInputStream(new byte[0]));
    System.setOut(System.err);

    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      List<String> parts = Arrays.asList(line.split("\t"));
      LokiWorker worker = (LokiWorker) Class.forName(args[0]).getConstructor().newInstance();
      System.setProperty("loki.mostVisits", parts.get(0));
      try (URLClassLoader loader = new URLClassLoader(ownClasses, LokiWorker.class.getClassLoader())) {
        Thread.currentThread().setContextClassLoader(loader);
        worker.run(Class.forName(parts.get(1), false, loader), new HashSet<>(parts.subList(2, parts.size())));
      }
      // A test may have left the thread interrupted.
      Thread.interrupted();
      worker.passed.removeAll(worker.failed);
      answers.println("\nloki-answer\t" + worker.failed.isEmpty() + "\t" + String.join("\t", worker.passed));
    }
    // A test may have left a thread running.
    Runtime.getRuntime().halt(0);
  }
}
