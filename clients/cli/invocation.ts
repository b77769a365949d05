import { Command, InvalidArgumentError, Option } from 'commander';
import { AfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { shellWord } from '../../common/quote.js';
import type { Client } from '../typescript/client.js';
import { clientFor, findAccess, type GlobalOptions } from './connection.js';
import { AFS, note, print, printJson } from './output.js';

/** One run of a command: its connection, and how its answer is shown. */
export class Invocation {
  readonly options: GlobalOptions & { changeSet?: string };
  /** Every write of the run joins it, so that one undo takes the run back. */
  readonly changeSet: string;

  constructor(command: Command) {
    this.options = command.optsWithGlobals();
    this.changeSet = this.options.changeSet ?? `${command.name()}-${randomId(8)}`;
  }

  client(): Client {
    return clientFor(findAccess(process.env, this.options), { changeSet: this.changeSet, draft: this.options.draft });
  }

  /** It is in no draft, so a command that uses it must refuse `--draft`, or see to it itself. */
  admin(): Client {
    return clientFor(findAccess(process.env, this.options, true));
  }

  /** `value` with `--json`, else the lines. */
  show(value: unknown, lines: string[]): void {
    if (this.options.json) printJson(value);
    else for (const line of lines) print(line);
  }

  /** With `--json` the warnings are in the answer already. */
  warn(warnings: string[] = []): void {
    if (!this.options.json) for (const warning of warnings) note(`Warning: ${warning}`, 'yellow');
  }

  /** A command to paste, aimed at the same service, tenant and draft. */
  formatCommand(...words: string[]): string {
    const aims = (['url', 'tenant', 'storage', 'draft'] as const).flatMap((name) => {
      const value = this.options[name];
      return value ? [`--${name}`, value] : [];
    });
    return `${AFS} ${[...words, ...aims].map(shellWord).join(' ')}`;
  }

  /** The command that takes this run back. */
  undoCommand(id = this.changeSet): string {
    return this.formatCommand('undo', id);
  }
}

export class AfsCommand extends Command {
  /** Commander makes each subcommand with this. */
  override createCommand(name?: string): AfsCommand {
    return new AfsCommand(name);
  }

  /** As `action`, for a handler that takes the run ahead of the arguments and the options. */
  runs<Args extends unknown[]>(handler: (run: Invocation, ...args: Args) => Promise<void>): this {
    return this.action((...args) => handler(new Invocation(this), ...(args as Args)));
  }

  /** For a command that cannot work in a draft, and all of its subcommands. */
  refusesDraft(advice = 'Leave it out.'): this {
    return this.hook('preAction', (_, command) => {
      if (command.optsWithGlobals().draft === undefined) return;
      const name = [command.parent?.parent && command.parent.name(), command.name()].filter(Boolean).join(' ');
      throw new AfsError('invalid_request', `"afs ${name}" does not take --draft. ${advice}`);
    });
  }
}

export const changeSetOption = (): Option =>
  new Option('--change-set <id>', 'the change set that the writes join (default: a new one)');

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** A time such as `12h`, in seconds. */
export function duration(text: string): number {
  const [, count, unit = ''] = /^([1-9]\d*)([smhd])$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError('Give a number and a unit, such as 90s, 15m, 12h or 30d.');
  return Number(count) * (SECONDS[unit] ?? 1);
}

/** An empty value is more likely a variable that was not set than a wish for the default. */
export function notEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty. Give a value, or leave it out.');
  return value;
}

/** For an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
