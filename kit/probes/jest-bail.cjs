// A reporter for Jest, which exits without writing its JSON report when it stops at a failure.
const fs = require('node:fs');

module.exports = class BailReporter {
  constructor({ outputFile }) {
    this.outputFile = outputFile;
  }

  onRunComplete(_contexts, { testResults, numFailedTests }) {
    if (numFailedTests === 0) return;
    const files = testResults.map((result) => ({
      name: result.testFilePath,
      status: result.failureMessage ? 'failed' : 'passed',
      message: result.failureMessage ?? '',
      assertionResults: result.testResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
        ancestorTitles,
        title,
        status,
        failureMessages,
      })),
    }));
    fs.writeFileSync(this.outputFile, JSON.stringify({ testResults: files }));
  }
};
