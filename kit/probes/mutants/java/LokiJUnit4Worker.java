import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests with JUnit 4, which also runs those of JUnit 3. */
public final class LokiJUnit4Worker extends LokiWorker {
  private static String methodOf(Description test) {
    return test.getMethodName() == null ? "" : plain(test.getMethodName());
  }

  @Override
  void run(Class<?> testClass, Set<String> methods) {
    JUnitCore core = new JUnitCore();
    core.addListener(new RunListener() {
      @Override
      public void testStarted(Description test) {
        starts(methodOf(test));
      }

      @Override
      public void testFailure(Failure failure) {
        ends(methodOf(failure.getDescription()), false);
      }

      @Override
      public void testFinished(Description test) {
        ends(methodOf(test), true);
      }
    });
    core.run(Request.aClass(testClass).filterWith(new Filter() {
      @Override
      public boolean shouldRun(Description test) {
        return methods.contains(methodOf(test)) || test.getChildren().stream().anyMatch(this::shouldRun);
      }

      @Override
      public String describe() {
        return "the tests that Loki chose";
      }
    }));
  }
}
