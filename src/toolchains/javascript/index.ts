import type { Toolchain } from '../toolchain.ts';
import { language } from './language.ts';
import { project } from './project.ts';

export const javascript: Toolchain = { id: 'javascript', project, language };
