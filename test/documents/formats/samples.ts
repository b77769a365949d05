// Three documents with what plain text gets wrong. `freeze.ts` has LibreOffice save each in the older formats.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { box, cell, frame, list, makeOdf, p, row, span, style, table } from './make-odf.js';

export const FROZEN_FOLDER = join(import.meta.dirname, '../../fixtures/formats');
export const readFrozen = (name: string): Buffer => gunzipSync(readFileSync(join(FROZEN_FOLDER, `${name}.gz`)));

const STRUCK = '<style:text-properties style:text-line-through-style="solid" style:text-line-through-type="single"/>';
const level = (number: number, format: string, more: string) =>
  `<text:list-level-style-number text:level="${number}" style:num-format="${format}" ${more}/>`;
const TEXT_STYLES = [
  style('struck', 'text', STRUCK),
  style('raised', 'text', '<style:text-properties style:text-position="super 58%"/>'),
  style('hidden', 'text', '<style:text-properties text:display="none"/>'),
  `<text:list-style style:name="clauses">${level(1, '1', 'style:num-suffix="."')}${level(2, 'a', 'style:num-prefix="(" style:num-suffix=")"')}</text:list-style>`,
].join('');
const TERMS = p(`Due in ${span('struck', '30')}60 days, up to 10${span('raised', '6')} units.`);
const COVERED = '<table:covered-table-cell/>';
const FEES = table(3, [
  row(['Plan', 'Region', 'Fee']),
  row(['Basic', 'North', cell('120', 'table:number-rows-spanned="2"')]),
  row(['', 'South', COVERED]),
]);
const signed = (name: string) => `<dc:creator>${name}</dc:creator><dc:date>2024-03-15T10:00:00</dc:date>`;
const comment = (text: string) => `<office:annotation>${signed('Finance')}${p(text)}</office:annotation>`;
const change = (id: string, kind: string, content = '') =>
  `<text:changed-region text:id="${id}"><text:${kind}><office:change-info>${signed('Legal')}</office:change-info>${content}</text:${kind}></text:changed-region>`;

export const makeContract = (): Buffer =>
  makeOdf(
    'text',
    [
      `<text:tracked-changes>${change('old', 'deletion', p('100'))}${change('new', 'insertion')}</text:tracked-changes>`,
      '<text:h text:outline-level="1">Supply terms</text:h>',
      TERMS,
      p(
        'The cap is EUR <text:change text:change-id="old"/><text:change-start text:change-id="new"/>500<text:change-end text:change-id="new"/> a year.',
      ),
      p(`The price is firm.${span('hidden', ' Offer 9% less.')}${comment('Ask again')}`),
      p(
        `Grüße, Привет, 契約<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body>${p('Signed twice.')}</text:note-body></text:note>`,
      ),
      p('See <text:a xlink:type="simple" xlink:href="https://example.com/terms">the terms</text:a>: 5<text:tab/>250'),
      list([p('Scope') + list([p('Goods')]), p('Term')], 'xml:id="first" text:style-name="clauses"'),
      FEES,
      p('[slide 2]'),
      p('&gt; Comment by Legal: Agreed'),
      list([list([p('Notice')]), p('Law')], 'text:continue-list="first" text:style-name="clauses"'),
    ].join(''),
    {
      styles: `${TEXT_STYLES}<style:page-layout style:name="page"/>`,
      masters: `<style:master-page style:name="Standard" style:page-layout-name="page"><style:header>${p('Draft 7')}</style:header></style:master-page>`,
    },
  );

const number = (value: number, shown: string, more = '') =>
  cell(shown, `office:value-type="float" office:value="${value}" ${more}`);
const day = (date: string) => cell(date, `office:value-type="date" office:date-value="${date}" table:style-name="day"`);
const share = (value: number) =>
  cell(
    `${(100 * value).toFixed(1)}%`,
    `office:value-type="percentage" office:value="${value}" table:style-name="share"`,
  );
const datePart = (name: string) => `<number:${name} number:style="long"/>`;
const CELL_STYLES = [
  `<number:date-style style:name="N1">${['year', 'month', 'day'].map(datePart).join('<number:text>-</number:text>')}</number:date-style>`,
  '<number:percentage-style style:name="N2"><number:number number:decimal-places="1" number:min-decimal-places="1" number:min-integer-digits="1"/><number:text>%</number:text></number:percentage-style>',
  '<number:number-style style:name="N3"><number:number number:decimal-places="0" number:min-integer-digits="1" number:display-factor="1000"/></number:number-style>',
  ...['day', 'share', 'thousands'].map((name, at) =>
    style(name, 'table-cell', '', `style:data-style-name="N${at + 1}"`),
  ),
  style('gone', 'table-cell', STRUCK),
  style('unseen', 'table', '<style:table-properties table:display="false"/>'),
].join('');

export const makePrices = (): Buffer =>
  makeOdf(
    'spreadsheet',
    table(
      6,
      [
        row([''], 'table:number-rows-repeated="2"'),
        row(['', 'Item', 'Date', 'Share', 'kEUR', 'Fee']),
        row([
          '',
          `10${span('raised', '6')} bolts`,
          day('2024-03-15'),
          share(0.125),
          number(1499.49, '1', 'table:style-name="thousands"'),
          number(120, '120', 'table:number-rows-spanned="2"'),
        ]),
        row([
          '',
          cell('Nuts', 'table:style-name="gone" office:value-type="string"'),
          day('2024-03-16'),
          share(0.5),
          number(7, '7'),
          COVERED,
        ]),
        row(
          [
            '',
            'Шайбы',
            day('2024-03-17'),
            share(0.25),
            number(8, '8'),
            number(15, '15', 'table:formula="of:=[.E5]+[.E6]"'),
          ],
          'table:visibility="collapse"',
        ),
      ],
      'table:name="Prices"',
    ) +
      table(
        1,
        [row([cell('Margin').replace('<text:p>', `${comment('Ask again')}$&`)])],
        'table:name="Own" table:style-name="unseen"',
      ),
    { styles: TEXT_STYLES + CELL_STYLES },
  );

const title = (text: string) =>
  frame(1, box(p(text)), 'presentation:class="title" presentation:style-name="Default-title"');

export const makeTalk = (): Buffer =>
  makeOdf(
    'presentation',
    [
      `<draw:page>${frame(9, box(list([p('Scope'), p('Term')], 'text:style-name="clauses"')))}${frame(5, box(TERMS))}${title('Plan')}`,
      `<presentation:notes>${frame(1, box(p('Speak slowly')), 'presentation:class="notes"')}</presentation:notes></draw:page>`,
      '<draw:page/>',
      `<draw:page draw:style-name="skipped">${title('Цены')}${frame(5, FEES)}</draw:page>`,
    ].join(''),
    {
      styles:
        TEXT_STYLES +
        style('skipped', 'drawing-page', '<style:drawing-page-properties presentation:visibility="hidden"/>'),
    },
  );
