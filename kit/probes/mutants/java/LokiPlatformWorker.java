import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform, as JUnit 5 and later do. */
public final class LokiPlatformWorker extends LokiWorker implements TestExecutionListener {
  private static String methodOf(Optional<TestSource> source) {
    return source.filter(MethodSource.class::isInstance).map(one -> plain(((MethodSource) one).getMethodName())).orElse("");
  }

  @Override
  void run(Class<?> testClass, Set<String> methods) {
    PostDiscoveryFilter wanted = test -> FilterResult.includedIf(methods.contains(methodOf(test.getSource())));
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
        .selectors(DiscoverySelectors.selectClass(testClass))
        .filters(wanted)
        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
    LauncherFactory.create().execute(request.build(), this);
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    starts(methodOf(test.getSource()));
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
    if (hasFailed || test.isTest()) ends(methodOf(test.getSource()), !hasFailed);
  }
}
