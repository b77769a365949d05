import { expect, it } from 'vitest';
import { linesIn } from '../convert.js';
import { readFrozen } from './samples.js';
import { makeWhiteSlides, makeWhiteText } from './white-samples.js';

const ON_COLORS = ['On a band', 'On a highlight', '| On a cell | Fee |', '|---|---|', '| Basic | 5 |'];

const makeRtf = (background = '') =>
  Buffer.from(
    String.raw`{\rtf1{\colortbl;\red255\green255\blue255;\red16\green32\blue96;}${background}
\pard\cbpat2\pard The price{\cf1\cb1  (offer less)} is{\cf1  }firm.\par
\pard\cbpat2{\cf1 On a band}\par
\pard{\cf1\highlight2\chshdng0 On a highlight}\par
\trowd\clcbpat2\cellx900\cellx1800\pard\intbl{\cf1 On a cell}\cell Fee\cell\row
\trowd\cellx900\cellx1800\pard\intbl Basic\cell 5\cell\row}`,
  );

it.each([
  ['ODT', makeWhiteText()],
  ['DOC', readFrozen('white.doc')],
  ['RTF', makeRtf()],
])('calls white text in %s hidden, unless a colour lies behind it', async (_, file) => {
  expect(await linesIn(file)).toEqual(['The price is firm.', '> Hidden text: (offer less)', ...ON_COLORS]);
});

it.each([
  ['ODT with a page colour', makeWhiteText('#102060')],
  ['DOC with a page colour', readFrozen('white-on-blue.doc')],
  ['RTF with a page colour', makeRtf(String.raw`{\*\background{\shp{\sp{\sn fillColor}{\sv 6299664}}}}`)],
  ['RTF with a shape behind its text', makeRtf(String.raw`{\shp{\*\shpinst\shpwr3\shpfblwtxt1}}`)],
])('keeps white text visible in %s', async (_, file) => {
  expect(await linesIn(file)).toEqual(['The price (offer less) is firm.', ...ON_COLORS]);
});

it.each([
  ['ODP', makeWhiteSlides()],
  ['PPT', readFrozen('white.ppt')],
])('calls white text in %s hidden, unless a colour lies behind it', async (_, file) => {
  expect(await linesIn(file)).toEqual([
    ...['[slide 1]', 'Hire', '> Hidden text: at once', '[slide 2]', 'On a fill'],
    ...['[slide 3]', 'Band', 'On a shape', '[slide 4]', 'On a background'],
  ]);
});
