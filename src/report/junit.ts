import type { Check } from '../verify/result.js';
import type { Verification } from '../verify/verification.js';
import { type Html, html as xml } from './html.js';
import { detailsOf, line, outputLines } from './verification.js';

const SUITE = 'meltgen verify';

function testCase(check: Check, hints: string[]): Html {
  const observed = line(check.observed);
  const place = check.at?.line ? xml` file="${line(check.at.file)}" line="${check.at.line}"` : '';
  const result = check.passed
    ? xml`<system-out>${observed}</system-out>`
    : xml`<failure message="${observed}">${[observed, ...detailsOf(check), ...hints].join('\n')}</failure>`;
  return xml`    <testcase classname="${SUITE}" name="${line(check.name)}"${place}>
      ${result}
    </testcase>
`;
}

/** A JUnit XML report, with a test case for each check. */
export function junitReport(
  { checks, hints, seed, start, pipelineOutput = '' }: Verification,
  seconds: number,
): string {
  const failures = checks.filter(({ passed }) => !passed).length;
  const totals = xml`tests="${checks.length}" failures="${failures}" errors="0" time="${seconds.toFixed(3)}"`;
  const { text } = xml`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite name="${SUITE}" ${totals}>
    <properties>
      <property name="seed" value="${seed}"/>
      <property name="start" value="${start}"/>
    </properties>
${checks.map((check) => testCase(check, hints))}    <system-err>${outputLines(pipelineOutput).join('\n')}</system-err>
  </testsuite>
</testsuites>
`;
  // XML forbids these two as well as the control characters.
  return text.replace(/[\ufffe\uffff]/g, '\ufffd');
}
