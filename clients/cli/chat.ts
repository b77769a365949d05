import { randomUUID } from 'node:crypto';
import type { ChatAnswer, ChatEvent, ChatRequest } from '../../common/contract/chat.js';
import { backOff } from '../../common/deadline.js';
import { AfsError, advising, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Client } from '../typescript/client.js';
import { showEvent, showOutcome } from './chat-display.js';
import { askForApproval, askForResults, isWaiting, type Waiting } from './chat-questions.js';
import type { Terminal } from './terminal.js';

export type ChatOptions = Omit<ChatRequest, 'message' | 'sessionId' | 'attachments' | 'stream'> & { session?: string };

const HELP = `/attach PATH  show a stored file with the next message; with no path, drop what is attached
/undo         take back the files of the last turn that changed any; again for the turn before
/undo force   the same, even over later work by others
/new          begin a new session
/exit         leave, as Ctrl-D does. Ctrl-C stops a turn`;

const RECONNECTS = 2;

/** The prompt loop. */
export class Chat {
  private sessionId?: string;
  /** The turns that changed files, oldest first. */
  private undoable: string[] = [];
  /** What goes with the next message. */
  private attachments: string[] = [];
  private running = false;
  private cancelling = false;
  private failed = false;

  constructor(
    private readonly client: Client,
    private readonly terminal: Terminal,
    private readonly options: ChatOptions,
    private readonly formatCommand: (...words: string[]) => string,
  ) {
    this.sessionId = options.session;
  }

  /** False if anything failed, or was left waiting. */
  async run(): Promise<boolean> {
    const { terminal } = this;
    terminal.onInterrupt(() => this.interrupt());
    if (this.sessionId) await this.resume(this.sessionId);
    else await this.client.tools.list();
    terminal.line('Type a message, or /help.', 'dim');
    for (let line = await terminal.ask('> '); line !== undefined && line !== '/exit'; line = await terminal.ask('> ')) {
      if (line) await this.obey(line).catch((error) => this.report(error));
    }
    if (this.sessionId)
      terminal.line(`To go on later: ${this.formatCommand('chat', '--session', this.sessionId)}`, 'dim');
    return !this.failed;
  }

  private async obey(line: string): Promise<void> {
    if (line === '/undo' || line === '/undo force') return this.undo(line !== '/undo');
    if (/^\/attach( |$)/.test(line)) return this.attach(line.slice('/attach'.length).trim());
    if (line === '/new') {
      this.sessionId = undefined;
      this.undoable = [];
      return this.terminal.line('The next message begins a new session.', 'dim');
    }
    // A message may begin with a path.
    if (/^\/[a-z]*$|^\/undo /.test(line)) return this.terminal.line(HELP);
    const { session: _, ...options } = this.options;
    const { attachments } = this;
    const request = { ...options, message: line, sessionId: this.sessionId, attachments };
    const idempotencyKey = randomUUID();
    const turn = await this.follow(() => this.client.chat.stream(request, { idempotencyKey })).catch((error) => {
      if (attachments.length > 0)
        this.terminal.line(`Still attached: ${attachments.join(', ')}. /attach drops them.`, 'dim');
      throw error;
    });
    this.attachments = [];
    await this.conclude(turn);
  }

  private async attach(given: string): Promise<void> {
    const path = given.replace(/^(["'])(.*)\1$/, '$2');
    if (!path) this.attachments = [];
    else if (await this.client.files.stat(path)) this.attachments.push(path);
    else {
      const advice = `To attach one from this machine, store it first with: ${this.formatCommand('put')}`;
      throw new AfsError('not_found', `There is no stored file ${quote(path)}. ${advice}`);
    }
    this.terminal.line(`Attached to the next message: ${this.attachments.join(', ') || 'nothing'}.`, 'dim');
  }

  private async resume(sessionId: string): Promise<void> {
    const { turns } = await this.client.sessions.get(sessionId);
    this.undoable = turns.filter((turn) => turn.changes.length > 0).map((turn) => turn.turnId);
    for (const turn of turns.slice(-3)) this.terminal.line(`> ${turn.message}\n${turn.reply}`.trimEnd(), 'dim');
    const last = turns.at(-1);
    if (last && isWaiting(last)) await this.conclude(await this.answer(last));
  }

  private async conclude(first: ChatAnswer | undefined): Promise<void> {
    let turn = first;
    while (turn && isWaiting(turn)) turn = await this.answer(turn);
    if (!turn) return;
    showOutcome(this.terminal, turn);
    if (turn.changes.length > 0 && !this.undoable.includes(turn.turnId)) this.undoable.push(turn.turnId);
    if (turn.error) throw new AfsError(turn.error.code, turn.error.message);
  }

  /** Asks the user for what the turn waits for, and takes the turn on. */
  private async answer({ approvals: [approval], pendingToolCalls }: Waiting): Promise<ChatAnswer | undefined> {
    const { client, terminal, sessionId = '' } = this;
    if (approval) {
      const decision = await askForApproval(terminal, approval);
      if (decision) return this.follow(() => client.chat.streamAnswer(sessionId, decision));
    } else {
      const results = await askForResults(terminal, pendingToolCalls);
      if (results) return this.follow(() => client.chat.streamToolResults(sessionId, { results }));
    }
    this.failed = true;
    terminal.line('No answer was given, so the call has not run. It waits in the session.', 'yellow');
    return undefined;
  }

  /** Shows a turn as it comes. Each kind of request is safe to repeat, so a broken connection is made again. */
  private async follow(open: () => AsyncIterable<ChatEvent>, attempt = 0): Promise<ChatAnswer | undefined> {
    this.running = true;
    let spoke = false;
    try {
      for await (const event of open()) {
        if (event.type === 'turn') this.sessionId = event.sessionId;
        if (event.type === 'done' && attempt > 0 && !spoke) this.terminal.write(event.turn.reply);
        if (event.type === 'done') return event.turn;
        spoke ||= event.type === 'text';
        showEvent(this.terminal, event);
      }
      return undefined;
    } catch (error) {
      if (!isAfsError(error, 'outcome_unknown') || attempt === RECONNECTS) throw error;
      this.terminal.line('The connection broke. Trying again.', 'yellow');
      await backOff(attempt, undefined, 1000, 4000);
      return await this.follow(open, attempt + 1);
    } finally {
      this.running = false;
      this.cancelling = false;
    }
  }

  private async undo(force: boolean): Promise<void> {
    const turnId = this.undoable.at(-1);
    if (!turnId) return this.terminal.line('No turn of this session is left to undo.');
    const { files } = await this.client.history
      .undo(turnId, { force })
      .catch(advising('conflict', (message) => `${message} Here: /undo force`));
    this.undoable.pop();
    const undone = files.filter((file) => file.action !== 'keep').map((file) => file.path);
    this.terminal.line(undone.length > 0 ? `Undone: ${undone.join(', ')}.` : 'That turn was undone already.');
  }

  /** The first Ctrl-C in a turn cancels it, and any other leaves. */
  private interrupt(): void {
    if (this.cancelling) process.exit(130);
    if (!this.running || !this.sessionId) this.terminal.close();
    else this.client.sessions.cancel(this.sessionId).catch((error) => this.report(error));
    this.cancelling = true;
  }

  private report(error: unknown): void {
    if (!isAfsError(error)) throw error;
    this.failed = true;
    this.terminal.line(`Error (${error.code}): ${error.message}`, 'red');
  }
}
