import { expect, test } from 'vitest';
import { PLANS } from '../support/plans.js';
import { exits, project } from '../support/project.js';

test('spec show reads a folder with no repository and no agent, and prints its text as text', async () => {
  const tasks = PLANS['spec-kit']['tasks.md'].replace('Create', '\u001b[2JCreate');
  const p = project({ files: { ...PLANS['spec-kit'], 'tasks.md': tasks }, config: null, commit: false });
  const shown = exits(await p.loki('spec', 'show', '.', '--json'), 0);
  expect(Object.keys(shown)).toEqual(['format', 'title', 'requirements', 'tasks', 'warnings']);
  expect(shown.tasks[1]).toEqual({
    id: 'T002',
    title: 'Add src/boat.js',
    done: false,
    parent: null,
    dependsOn: [],
    after: ['T001'],
  });

  const { stdout } = await p.loki('spec', 'show', 'tasks.md');
  expect(stdout).toContain('Format: Spec Kit, from tasks.md, spec.md');
  expect(stdout).toContain('tasks.md line 11: this checkbox is not taken as a task');
  expect(stdout).not.toContain('\u001b');
});
