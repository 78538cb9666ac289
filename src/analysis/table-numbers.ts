import { InputError } from '../errors.js';
import { quote } from '../text.js';
import { isMissing, type Table } from './table.js';

export interface NumberColumn {
  index: number;
  isWhole: boolean;
}

type Mark = '.' | ',';

/** Thousands may be set apart by the other mark, a space or an apostrophe, and in India lakhs too. */
const spelling = (mark: Mark, other: Mark): RegExp =>
  new RegExp(
    `^([+-]?)(\\d*|[1-9]\\d{0,2}(?:[${other}\\s'’]\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3})(?:[${mark}](\\d*))?(e[+-]?\\d+)?$`,
    'i',
  );
const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };

function reading(text: string, mark: Mark, isWhole: boolean): number | undefined {
  const [, sign, whole, fraction = '', exponent = ''] = SPELLINGS[mark].exec(text) ?? [];
  if (whole === undefined || (mark === ',' && whole.includes(','))) return undefined;
  const number = Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}${exponent}`);
  return (isWhole ? Number.isSafeInteger(number) : Number.isFinite(number)) ? number : undefined;
}

/** The mark of most of the numbers that can be read in only one way. */
function decimalMark({ rows, delimiter }: Table, columns: NumberColumn[]): Mark | undefined {
  if (delimiter === undefined) return '.';
  let lead = 0;
  for (const { cells } of rows) {
    for (const { index, isWhole } of columns) {
      const fits = (mark: Mark): number => Number(reading(cells[index], mark, isWhole) !== undefined);
      if (/[.,]/.test(cells[index])) lead += fits('.') - fits(',');
    }
  }
  if (lead === 0) return undefined;
  return lead > 0 ? '.' : ',';
}

/** Reads a cell of one of `columns`, with the decimal mark that they show. Empty and NA give undefined. */
export function numberReader(
  table: Table,
  columns: NumberColumn[],
): (cells: string[], column: NumberColumn) => number | undefined {
  const mark = decimalMark(table, columns);
  return (cells, { index, isWhole }) => {
    const [text, name] = [cells[index], table.header[index]];
    if (isMissing(text)) return undefined;
    const isPlain = table.delimiter === ',' && !text.includes(',');
    const marks: Mark[] = mark ? [mark] : isPlain ? ['.'] : ['.', ','];
    const [number, other] = new Set(marks.flatMap((each) => reading(text, each, isWhole) ?? []));
    if (other !== undefined) {
      throw new InputError(
        `${name} is ${quote(text)}, which could be ${number} or ${other}`,
        'Save the numbers without thousands separators, and not with exactly three decimals.',
      );
    }
    if (number !== undefined) return number;
    const hint = mark && /\d[.,]\d/.test(text) ? `This table's decimal mark is "${mark}".` : undefined;
    throw new InputError(`${name} is ${quote(text)}, expected a ${isWhole ? 'whole ' : ''}number`, hint);
  };
}
