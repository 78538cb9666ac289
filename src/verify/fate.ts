import type { Difference } from '../otlp/differences.js';
import type { Origin } from '../otlp/item.js';
import type { Signal } from '../otlp/signals.js';
import type { Decoded, Origins } from './origins.js';
import type { Scanned } from './scan.js';
import type { Arrival } from './strays.js';

/** What became of one sent item. Items are decoded only when they are asked for. */
export class Fate {
  /** Milliseconds until it arrived, if it did. */
  delay?: number;
  /** Added attributes are among them. */
  differences: Difference[] = [];
  /** How many more times it arrived, by the pipeline's doing and by meltgen's. */
  duplicated = 0;
  retried = 0;
  private sentItem?: Decoded;
  private receivedItem?: Decoded;
  private receivedOrigin = 0;

  constructor(
    readonly signal: Signal,
    readonly scanned: Scanned,
    readonly origin: number,
    private readonly origins: Origins,
  ) {}

  get hasArrived(): boolean {
    return this.delay !== undefined;
  }

  /** Whether it arrived with a record that was encoded in some other way than the sent one. */
  get hasStrayed(): boolean {
    return this.receivedItem !== undefined;
  }

  get sent(): Decoded {
    this.sentItem ??= this.origins.decodeItem(this.signal, this.scanned.record(), this.origin);
    return this.sentItem;
  }

  /** Only for an item that has arrived. */
  get received(): Decoded {
    return this.receivedItem ?? { ...this.sent, ...this.arrivedWith };
  }

  /** The origin of an item that has arrived, without decoding the item. */
  get arrivedWith(): Origin {
    return this.receivedItem ?? this.origins.decode(this.receivedOrigin);
  }

  arriveWhole(origin: number, differences: Difference[], delay: number): void {
    this.receivedOrigin = origin;
    this.differences = differences;
    this.delay = delay;
  }

  arriveChanged({ item, differences, time }: Arrival, sentAt: number): void {
    this.receivedItem = item;
    this.differences = differences;
    this.delay = time - sentAt;
  }
}
