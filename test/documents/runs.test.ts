import { describe, expect, it } from 'vitest';
import { joinRuns } from '../../functions/documents/runs.js';
import { decodeSymbols } from '../../functions/documents/symbol-fonts.js';

const struck = (text) => ({ text, isStruck: true });
const raised = (text) => ({ text, shift: 'raised' });
const lowered = (text) => ({ text, shift: 'lowered' });

describe('styled text', () => {
  it.each([
    ['due in ~~30~~60 days', ['due in ', struck('30'), '60 days']],
    ['are ~~not at all~~ allowed', ['are', struck(' not'), ' ', struck('at '), struck('all '), 'allowed']],
    ['~~one~~\n~~two~~', [struck('one\ntwo')]],
    ['10^6 cells', ['10', raised('6'), ' cells']],
    ['10^-12', ['10', raised('-'), raised('12')]],
    ['2^n', ['2', raised('n')]],
    ['in 2020.^3 Then', ['in 2020.', raised('3'), ' Then']],
    ['^1 250 units', [raised('1'), '250 units']],
    ['9 s^-1', ['9 s', raised('-1')]],
    ['101_2', ['101', lowered('2')]],
    ['~~10^6~~', [struck('10'), { ...raised('6'), isStruck: true }]],
    ['1st, 4 m2, H2O', ['1', raised('st'), ', 4 m', raised('2'), ', H', lowered('2'), 'O']],
  ])('reads %j', (expected, runs) => {
    expect(joinRuns(runs.map((run) => (typeof run === 'string' ? { text: run } : run)))).toBe(expected);
  });

  it.each([
    ['Symbol', 'm \uf0de', 'μ ⇒'],
    ['BAAAAA+SymbolMT', '\uf0a3', '≤'],
    ['Wingdings', 'ü', '✓'],
    ['Segoe UI Symbol', 'm', 'm'],
  ])('has the characters that %s draws', (font, text, expected) => {
    expect(decodeSymbols(text, font)).toBe(expected);
  });
});

it('marks a raised figure after a number and a space, but not that of a fraction', () => {
  const one = { text: '1', shift: 'raised' } as const;
  expect(joinRuns([{ text: '250 ' }, one])).toBe('250 ^1');
  expect(joinRuns([{ text: '3' }, one, { text: '/' }, { text: '2', shift: 'lowered' }])).toBe('3 1/2');
});
