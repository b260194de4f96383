// What a task's title says about it, such as that it is optional.
import type { TaskTrait } from '../core/planning/spec.ts';

/**
 * Matches a tag at the start or end of a title. In "Store name, bio (optional)" the tag describes one field, so it does
 * not match.
 */
const tag = (word: string): RegExp => new RegExp(`^${word}:|^[([]${word}[)\\]]|^[^,]*[([]${word}[)\\]]\\.?$`, 'i');

/**
 * The title patterns for each trait. Most traits keep a task from being built, so the patterns avoid titles that could
 * name a feature ("Checkpoint the model").
 */
const TRAITS: [TaskTrait, ...RegExp[]][] = [
  ['optional', tag('optional')],
  [
    'checkpoint',
    /^(?:final checkpoint\b|最终检查点|最終チェックポイント)/i,
    /^(?:\w{1,20} )?checkpoint\b.{0,60}\ball tests pass/i,
    /^(?:checkpoint|检查点|チェックポイント|체크포인트)(?: ?[\d.]{1,6}| [a-z])?(?:$| ?[:：(（–—]| - | (?:ensure|verify)\b)/i,
  ],
  [
    'manual',
    tag('manual'),
    /^manually (?:test|try|check|verify|confirm|inspect|review|validate|exercise|walk|smoke)(?:-test)? /i,
    /^manual (?:test(?:s|ing)?|checks?|verif\w{1,7}|qa|smoke|steps?)(?![\w-])/i,
    /^手[动動].{0,40}(?:测试|验证|检查|确认|テスト|確認|検証)/,
  ],
  [
    'failing-test',
    tag('red'),
    /\b(?:write|add|create) .{0,30}failing .{0,30}tests?\b|^write bug condition exploration/i,
    /tests? .{0,30}(?:must|should) fail (?:first|before)/i,
  ],
];

export function traitsIn(title: string): TaskTrait[] {
  // Strip BMAD's "Task N:" prefix and its trailing list of criteria.
  const words = title.replace(/^task [\w.]{1,9}: | \(ACs?\b[^)]{0,200}\)$/gi, '');
  return TRAITS.filter(([, ...signs]) => signs.some((sign) => sign.test(words))).map(([trait]) => trait);
}
