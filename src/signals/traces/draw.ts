import { DAY } from '../../definition/duration.js';
import type { Span } from '../../definition/model.js';
import { type Code, code, compile, lines, type SharedCode } from '../../expression/code.js';
import { keyOf, uniform } from '../../expression/hash.js';
import { draw, placeInCycle } from '../../expression/inline.js';
import { type Scope, within } from '../../expression/scope.js';
import { asNumberCode } from '../../expression/uses.js';
import type { Reach } from '../incidents.js';
import { READ_ROW, ROW } from '../rows.js';
import type { Workshop } from '../workshop.js';
import { cells, DOWN, type Draw, FAILED, PASSED } from './layout.js';

const LONGEST_SPAN = 366 * DAY;

/** A span serves many nodes, and each node's `key` gives it draws of its own. */
export function scopeOf(span: Span, workshop: Workshop, entity?: Code): Scope {
  const scope = workshop.scope(workshop.population(span.entityType), [span.name], Infinity, entity);
  return { ...scope, hash: [code`(${ROW.firstHalf} ^ key)`, ROW.secondHalf] };
}

const byChance = (scope: Scope, rate: Code | number, ...path: string[]): Code =>
  code`${uniform}(${draw(scope.hash, keyOf(...scope.path, 'fails', ...path))}) < ${rate}`;

function failure(span: Span, scope: Scope, workshop: Workshop): Code {
  const onTurn =
    span.errorFrequency > 0
      ? code`${placeInCycle(code`${ROW.occurrence} + 1`, span.errorFrequency)} === 0`
      : code`false`;
  const rate =
    span.errorRate &&
    workshop.compile(span.errorRate, within(scope, 'errorRate'), (value) => asNumberCode(value, 'errorRate'));
  return rate ? code`${onTurn} || ${byChance(scope, rate)}` : onTurn;
}

function effect(reach: Reach, scope: Scope): Code {
  const { name, latency, extraLatency, errorRate, outage } = reach.incident;
  const fails = outage
    ? code`state = ${DOWN};`
    : code`if (state === ${PASSED} && ${byChance(scope, errorRate, name)}) state = ${FAILED};`;
  return code`if (${reach.test(scope.index)}) {\nown = own * ${latency} + ${extraLatency};\n${fails}\n}`;
}

/** Compiles what decides a span's own time, and whether it fails. */
export function compileDraw(span: Span, workshop: Workshop, shared?: SharedCode): Draw {
  const population = workshop.population(span.entityType);
  const entity = code`Math.max(0, ${population.roster}.takeTurn(${ROW.time}, ${ROW.occurrence}, ${ROW.copy}))`;
  const scope = scopeOf(span, workshop, entity);
  const milliseconds =
    workshop.compile(span.duration, within(scope, 'duration'), (value) => asNumberCode(value, 'duration')) ??
    0;
  const body = code`for (let row = 0; row < count; row++) {
${READ_ROW}
let own = ${milliseconds} * 1e6;
let state = ${failure(span, scope, workshop)} ? ${FAILED} : ${PASSED};
${lines(workshop.incidents.onSpan(span, population).map((reach) => effect(reach, scope)))}
${cells.own}[base + row] = own > 0 ? Math.min(Math.floor(own + 0.5), ${LONGEST_SPAN}) : 0;
${cells.states}[base + row] = state;
}`;
  return compile(code`count, base, key`, body, shared);
}
