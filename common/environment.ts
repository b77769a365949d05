import { AfsError } from './errors.js';

export type Environment = Record<string, string | undefined>;

/** The value is left out of the message, since it may be a secret. */
export const badVariable = (name: string, expected: string): AfsError =>
  new AfsError('invalid_request', `${name} is not valid: it must be ${expected}.`);

/** An empty variable counts as one that is not set. */
export const readText = (env: Environment, name: string): string | undefined => env[name]?.trim() || undefined;

export function readInteger(env: Environment, name: string, fallback: number, min: number, max: number): number {
  const text = readText(env, name);
  if (text === undefined) return fallback;
  if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max)
    throw badVariable(name, `a whole number from ${min} to ${max}`);
  return Number(text);
}

export function readChoice<T extends string>(env: Environment, name: string, choices: T[]): T | undefined {
  const text = readText(env, name)?.toLowerCase();
  const choice = choices.find((candidate) => candidate === text);
  if (text !== undefined && !choice) throw badVariable(name, choices.join(' or '));
  return choice;
}

/** Gives a secret's present value. It is asked at each use, so a rotated secret takes effect without a restart. */
export type Secret = () => Promise<string | undefined>;

/** Where the local server keeps its files unless `AFS_STORAGE` names a place. */
export const DEFAULT_STORAGE = '.data';
