import { describeItem, differences } from '../otlp/differences.js';
import type { Signal } from '../otlp/signals.js';
import { PLANTED_SECRETS } from '../signals/faults/texts.js';
import { asLatin1 } from '../text.js';
import { counted, grouped } from '../words.js';
import type { Outcome } from './claims.js';
import { Causes, Findings } from './findings.js';
import { type Decoded, Origins } from './origins.js';
import { scan } from './scan.js';

/** Finding where secrets are means decoding their requests, so only the first leaks are located. */
const MOST_LOCATED = 10_000;

export const holdsSecret = (text: string): boolean => text.search(PLANTED_SECRETS) >= 0;

function itemsIn(signal: Signal, request: Uint8Array): { hash: string; decode(): Decoded }[] {
  const origins = new Origins(new Set());
  return scan(signal, request).flatMap(({ origin, items }) =>
    items.map((item) => ({
      hash: `${origin.a} ${item.a}`,
      decode: () => origins.decodeItem(signal, item.record(), origins.sent(origin)),
    })),
  );
}

/** Looks for the planted secrets in the bytes of requests, so that no field can hide one. */
export class SecretWatch {
  private planted = 0;
  private leaked = 0;
  private readonly leaks = new Findings();
  private readonly fields = new Causes();

  /** `times` is -1 to take back a request that the pipeline refused, and so never had to redact. */
  sent(request: Uint8Array, times: 1 | -1): void {
    this.planted += times * (asLatin1(request).match(PLANTED_SECRETS)?.length ?? 0);
  }

  received(signal: Signal, request: Uint8Array): void {
    const before = this.leaked;
    const masked = asLatin1(request).replace(PLANTED_SECRETS, (secret) => {
      this.leaked++;
      return '*'.repeat(secret.length);
    });
    if (this.leaked > before && before < MOST_LOCATED)
      this.locate(signal, request, Buffer.from(masked, 'latin1'));
  }

  outcome(): Outcome {
    const { planted, leaked } = this;
    if (planted === 0)
      return { passed: false, observed: 'no secret was planted in what was delivered', examples: [] };
    const where = leaked > 0 ? `, in ${this.fields}` : '';
    const observed = `${counted(planted, 'secrets')} planted, ${grouped(leaked)} found${where}`;
    return { passed: leaked === 0, observed, examples: this.leaks.examples };
  }

  /** The fields that masking changes are those that hold a secret. */
  private locate(signal: Signal, request: Uint8Array, masked: Uint8Array): void {
    const twins = itemsIn(signal, masked);
    for (const [i, { hash, decode }] of itemsIn(signal, request).entries()) {
      if (hash === twins[i].hash) continue;
      const item = decode();
      for (const { field, from = '' } of differences(item, twins[i].decode())) {
        this.fields.add(`${signal} ${field}`);
        const [secret = 'a secret'] = `${field} ${from}`.match(PLANTED_SECRETS) ?? [];
        this.leaks.add(signal, () => `${describeItem(item)}: ${field} holds ${secret}`);
      }
    }
  }
}
