import { isCancel, select } from '@clack/prompts';
import { approverChoices, makeApproverKey } from '../app/setup/approvers.ts';
import { plain } from '../report/plain.ts';

/** Asks which SSH key will sign approvals, if the playbook needs one and the user named none. */
export async function chooseKey(playbook: string): Promise<string[]> {
  const files = approverChoices(playbook, process.cwd());
  if (!files) return [];
  const chosen = await select({
    message: 'This playbook stops for approvals. Which SSH key will sign them?',
    options: [...files.map((file) => ({ value: file, label: plain(file) })), { value: '', label: 'Make a new one' }],
  });
  return isCancel(chosen) ? [] : [chosen || makeApproverKey()];
}
