import { isCancel, select } from '@clack/prompts';
import { approverChoices, makeApproverKey } from '../app/setup/approvers.ts';
import { plain } from '../report/plain.ts';

/** Helps a person who has named no approver, where the playbook needs one. */
export async function chooseKey(playbook: string): Promise<string[]> {
  const files = approverChoices(playbook, process.cwd());
  if (!files) return [];
  const chosen = await select({
    message: 'This playbook stops for approvals. Which SSH key will sign them?',
    options: [...files.map((file) => ({ value: file, label: plain(file) })), { value: '', label: 'Make a new one' }],
  });
  return isCancel(chosen) ? [] : [chosen || makeApproverKey()];
}
