import type { ConfigurationAnalysis, Rule, Tree } from '../analysis/configurations/result.js';
import type { Option, OptionValue } from '../space/model.js';
import { printable } from '../text.js';
import { counted } from '../words.js';
import { formatCount, indented, percentDown } from './format.js';

/** The JSON has the rest. */
const MOST_FLAKY = 10;

export const valueText = (value: OptionValue): string => (value === '' ? '""' : printable(String(value), 80));

function termText(option: string, values: OptionValue[]): string {
  const list = values.map(valueText).join(', ');
  return `${printable(option, 80)} ${values.length === 1 ? `= ${list}` : `in {${list}}`}`;
}

/** Such as "when protocol = grpc and batch in {large, huge}". */
export function conditionText(when: Rule['when']): string {
  const terms = Object.entries(when).map(([option, values]) => termText(option, values));
  return terms.length > 0 ? `when ${terms.join(' and ')}` : 'in every configuration';
}

function settingsText(settings: Record<string, OptionValue>): string {
  return Object.entries(settings)
    .map(([option, value]) => termText(option, [value]))
    .join(', ');
}

export function evidenceText(count: number, total: number, wilson: Rule['wilson']): string {
  const interval = wilson.map((share) => Math.round(100 * share)).join('-');
  return `${formatCount(count)} of ${formatCount(total)}, Wilson ${interval}%`;
}

/** A class whose name says no more than that the run failed is not worth naming. */
export function ruleText({ when, failure, failures, runs, wilson }: Rule): string {
  const way = /^fail(ed|ure)?$/i.test(failure) ? '' : ` (${printable(failure, 80)})`;
  return `fails${way} ${conditionText(when)}: ${evidenceText(failures, runs, wilson)}`;
}

/** The rule's own options are always spelt out, even at their first value. */
export function smallestText({ when, smallest }: Rule, options: Option[]): string {
  const named = options
    .filter(({ name }) => Object.hasOwn(when, name))
    .map(({ name, values }) => [name, values[0]]);
  const settings = settingsText({ ...Object.fromEntries(named), ...smallest.options });
  const text = settings ? `${settings}, and any other option` : 'every option';
  return `smallest: ${text} at its first value (${smallest.wasRun ? 'seen to fail' : 'not yet seen to fail'})`;
}

export function totalsText({ runs, failures, errors }: ConfigurationAnalysis): string {
  const untested = errors > 0 ? `, ${counted(errors, 'test errors')}` : '';
  return `${counted(runs, 'runs')}: ${formatCount(runs - failures - errors)} passed, ${formatCount(failures)} failed${untested}.`;
}

/** What the rules leave open, and how well they predict. */
export function remarksOn(analysis: ConfigurationAnalysis): string[] {
  const { runs, errors, failures, rules, unexplained, accuracy } = analysis;
  if (runs === errors) return ['No run passed or failed, so there is nothing to learn from.'];
  if (failures === 0) return ['No run failed.'];

  return [
    rules.length === 0 && 'No combination of options explains the failures better than chance would.',
    rules.length > 0 && unexplained > 0 && `No rule explains ${counted(unexplained, 'failures')}.`,
    rules.length > 0 &&
      accuracy !== undefined &&
      `Accuracy: ${percentDown(accuracy.crossValidated)} in ${accuracy.folds}-fold cross-validation, ` +
        `against ${percentDown(accuracy.baseline)} for always guessing the commonest outcome.`,
  ].filter((remark) => remark !== false);
}

function countsText({ counts }: Tree): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .sort((a, b) => b[1] - a[1])
    .map(([outcome, count]) => `${formatCount(count)} ${printable(outcome, 80)}`)
    .join(', ');
}

/** Empty for a tree without a split. */
export function treeText({ split }: Tree): string {
  if (!split) return '';
  const branch = (label: string, tree: Tree): string =>
    tree.split ? `${label}\n${indented(treeText(tree))}` : `${label}: ${countsText(tree)}`;
  return `${branch(termText(split.option, split.values), split.yes)}\n${branch('otherwise', split.no)}`;
}

export function flakyLines({ flaky }: ConfigurationAnalysis): string[] {
  const lines = flaky
    .slice(0, MOST_FLAKY)
    .map(
      ({ configuration, failures, runs }) =>
        `${formatCount(failures)} of ${formatCount(runs)} failed: ${settingsText(configuration)}`,
    );
  return flaky.length > MOST_FLAKY ? [...lines, `and ${formatCount(flaky.length - MOST_FLAKY)} more`] : lines;
}

/** The rules and their evidence, for a terminal, without a final newline. */
export function describeConfigurations(analysis: ConfigurationAnalysis, notes: string[] = []): string {
  const section = (title: string, text: string): string => text && `${title}\n${indented(text)}`;
  const rules = analysis.rules.map(
    (rule) => `${ruleText(rule)}\n${indented(smallestText(rule, analysis.options))}`,
  );
  return [
    totalsText(analysis),
    section('Rules', rules.join('\n')),
    remarksOn(analysis).join('\n'),
    section('Tree', treeText(analysis.tree)),
    section('Flaky configurations, which both passed and failed', flakyLines(analysis).join('\n')),
    notes.map((note) => `Note: ${printable(note, 2000)}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
