import { findTargetFiles, loadTarget } from '../definition/files.js';
import type { Destination } from '../delivery/destination.js';
import { endpointDestination } from '../delivery/endpoint.js';
import { resolveEndpoint } from '../delivery/settings/resolve.js';
import { InputError } from '../errors.js';
import type { EndpointFlags } from './endpoint-flags.js';
import { type Io, warn } from './io.js';

function chooseTargetFile(paths: string[], flags: EndpointFlags): string | undefined {
  if (flags.target !== undefined) return flags.target;
  const found = findTargetFiles(paths);
  if (found.length <= 1) return found[0];
  if (flags.endpoint !== undefined) return undefined;
  throw new InputError(
    `there are ${found.length} target files: ${found.join(', ')}`,
    'Choose one with --target.',
  );
}

/** Makes the destination that the flags, a target file and the environment name, and says which it is. */
export function openEndpoint(paths: string[], flags: EndpointFlags, io: Io): Destination {
  const file = chooseTargetFile(paths, flags);
  const target = file === undefined ? undefined : loadTarget(file);
  const destination = endpointDestination(
    resolveEndpoint({ flags, target, env: io.env, onWarning: (mistake) => warn(io, mistake) }),
  );
  const source = target?.address && flags.endpoint === undefined ? `, as ${file} says` : '';
  io.stderr.write(`Sending to ${destination.name}${source}\n`);
  return destination;
}
