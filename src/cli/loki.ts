#!/usr/bin/env node
import { VERSION } from '../app/setup/version.ts';

// Scripts ask for the version often, and it needs none of the commands.
if (process.argv.length === 3 && process.argv[2] === '--version') process.stdout.write(`${VERSION}\n`);
else await import('./main.ts');
