import type { Toolchain } from '../toolchain.ts';
import { language } from './language.ts';
import { project } from './project.ts';

export const java: Toolchain = { id: 'java', project, language };
