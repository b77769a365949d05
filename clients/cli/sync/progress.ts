import { formatBytes } from '../../../common/limits.js';
import type { Task } from './plan.js';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** A small file takes about as long as this many bytes of a large one. */
const BYTES_PER_FILE = 100_000;

/** One line on standard error, if that is a terminal. */
export class Progress {
  private readonly total: number;
  private readonly timer?: NodeJS.Timeout;
  private readonly started = Date.now();
  private files = 0;
  private bytes = 0;

  constructor(private readonly tasks: Task[]) {
    this.total = tasks.reduce((sum, task) => sum + task.size, 0);
    if (process.stderr.isTTY && process.env.TERM !== 'dumb') this.timer = setInterval(() => this.draw(), REDRAW_MS);
  }

  advance({ size }: Task): void {
    this.files++;
    this.bytes += size;
  }

  stop(): void {
    clearInterval(this.timer);
    if (this.timer) process.stderr.write('\r\u001b[K');
  }

  private draw(): void {
    const share = (this.bytes + this.files * BYTES_PER_FILE) / (this.total + this.tasks.length * BYTES_PER_FILE);
    const bar = '█'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    const seconds = Math.floor((Date.now() - this.started) / 1000);
    const line = `${bar} ${this.files}/${this.tasks.length} files, ${formatBytes(this.bytes)} of ${formatBytes(this.total)}, ${seconds} s`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\u001b[K`);
  }
}
