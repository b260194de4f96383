import { test } from 'vitest';
import { sweep } from '../support/crash.js';

test('a run that is killed just after any write of its journal resumes to the same end', () => sweep('after'));
