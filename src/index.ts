export type { Configurations, ConfigurationsOptions } from './analysis/configurations/read.js';
export type { CoverageOptions, CoverageRun } from './analysis/coverage/analyze.js';
export { toLcov } from './analysis/coverage/lcov.js';
export type { Coverage } from './analysis/coverage/result.js';
export { type LineMapping, mapLines } from './analysis/lines/mapping.js';
export { type LineIdentity, Repository } from './analysis/lines/repository.js';
export type { RolloutOptions } from './analysis/rollout/analyze.js';
export type { Gated } from './analysis/rollout/gate.js';
export type { Rollout } from './analysis/rollout/result.js';
export type { TrialsOptions } from './analysis/trials/analyze.js';
export type { Trials } from './analysis/trials/result.js';
export type { Capacity, CapacityLimits, CapacityStep } from './capacity/result.js';
export type { CapacityOptions } from './capacity/settings.js';
export type { Clock } from './clock.js';
export { type DefinitionInput, double, type ValueInput } from './definition/input.js';
export { define, type LoadOptions, loadDefinition, parseDefinition } from './definition/load.js';
export type { Definition } from './definition/model.js';
export type { Auth } from './definition/target.js';
export { type CustomOptions, customDestination } from './delivery/custom.js';
export type { Batch, Destination, Outcome } from './delivery/destination.js';
export { endpointDestination } from './delivery/endpoint.js';
export type { Connection, EndpointOptions, Protocol } from './delivery/endpoint-options.js';
export { fileDestination } from './delivery/file.js';
export { streamDestination } from './delivery/stream.js';
export { InputError, type Mistake } from './errors.js';
export type { ExploreOptions } from './explore/explore.js';
export type { TestFunction } from './explore/tester.js';
export type { UserFunction } from './expression/user-functions.js';
export type {
  AnyValue,
  DataPoint,
  ExportRequest,
  KeyValue,
  LogRecord,
  Metric,
  Requests,
  Span,
} from './otlp/data.js';
export { decodeRequest } from './otlp/decode.js';
export type { Encoding, Signal } from './otlp/signals.js';
export { type Group, groupsOf, pointsOf } from './otlp/walk.js';
export { type PreviewOptions, preview } from './preview/preview.js';
export type { Preview } from './preview/result.js';
export { describeVerification } from './report/verification.js';
export { type BatchesOptions, batches } from './run/batches.js';
export { type AttributeValue, type Entity, listEntities } from './run/entities.js';
export { type Forecast, forecast } from './run/forecast.js';
export { mergeReports } from './run/merge.js';
export type { Progress, Report, Tally } from './run/report.js';
export { type RunOptions, run } from './run/run.js';
export { type Truth, type TruthOptions, truth } from './run/truth.js';
export { type Received, type Sink, type SinkOptions, type SinkSummary, startSink } from './sink/sink.js';
export { coveringArray } from './space/covering.js';
export { defineSpace, loadSpace, parseSpace, type SpaceInput } from './space/load.js';
export type { Configuration, Conjunction, OptionValue, SpaceFile } from './space/model.js';
export { seededRandom } from './space/random.js';
export { Space } from './space/space.js';
export { checkFixtures, type FixtureComparison, type FixtureOptions } from './verify/fixtures.js';
export type { VerifyOptions } from './verify/options.js';
export type { Check, Counts } from './verify/result.js';
export type { Verification } from './verify/verification.js';
export { verify } from './verify/verify.js';

/** Most programs call none of these workflows, and need not wait for their code to load. */
function onFirstCall<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Promise<Result>>,
) {
  return async (...args: Args): Promise<Result> => (await load())(...args);
}

export const analyzeConfigurations = onFirstCall(
  async () => (await import('./analysis/configurations/read.js')).analyzeConfigurations,
);
export const analyzeCoverage = onFirstCall(
  async () => (await import('./analysis/coverage/analyze.js')).analyzeCoverage,
);
export const analyzeRollout = onFirstCall(
  async () => (await import('./analysis/rollout/analyze.js')).analyzeRollout,
);
export const gateRollout = onFirstCall(async () => (await import('./analysis/rollout/gate.js')).gateRollout);
export const analyzeTrials = onFirstCall(
  async () => (await import('./analysis/trials/analyze.js')).analyzeTrials,
);
export const findCapacity = onFirstCall(async () => (await import('./capacity/capacity.js')).findCapacity);
export const explore = onFirstCall(async () => (await import('./explore/explore.js')).explore);
