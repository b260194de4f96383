// Ends the process of a node:test file that was not asked for.
const fs = require('node:fs');

const only = JSON.parse(process.env.LOKI_ONLY ?? 'null');
delete process.env.LOKI_ONLY;
if (only && process.env.NODE_TEST_CONTEXT && !only.includes(fs.realpathSync(process.argv[1]))) process.exit(0);
