import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Passage } from '../../../common/contract/retrieve.js';

/** How much of an answer's text counts. */
const BUDGET = 4000;
/** These questions have no answer in the conversation. */
const ADVERSARIAL = 5;

export type Found = Omit<Passage, 'score'>;

export interface Conversation {
  /** A file for each session, with a line for each turn. */
  files: Map<string, string[]>;
  /** Each piece of evidence is `file:line`. */
  questions: { question: string; evidence: string[] }[];
}

type Turn = { speaker: string; dia_id: string; text: string };
type Question = { question: string; category: number; evidence: string[] };

/** Reads each JSON file of a folder, which holds one conversation of LoCoMo or a list of them. */
export function conversationsIn(folder: string): Conversation[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .sort()
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')))
    .map((sample) => conversationOf(sample.conversation ?? sample, sample.qa));
}

function conversationOf(sessions: Record<string, Turn[]>, qa: Question[]): Conversation {
  const files = new Map<string, string[]>();
  const places = new Map<string, string>();
  for (const [session, turns] of Object.entries(sessions).filter(([key]) => /^session_\d+$/.test(key))) {
    const name = `${session}.txt`;
    files.set(
      name,
      turns.map(({ speaker, text }) => `${speaker}: ${text.replace(/[\r\n]+/g, ' ')}`),
    );
    for (const [at, turn] of turns.entries()) places.set(turn.dia_id, `${name}:${at + 1}`);
  }
  const questions = qa
    .filter(({ category, evidence }) => category !== ADVERSARIAL && evidence.length > 0)
    .filter(({ evidence }) => evidence.every((id) => places.has(id)))
    .map(({ question, evidence }) => ({ question, evidence: evidence.map((id) => places.get(id) as string) }));
  return { files, questions };
}

/** The share of the evidence that is in the passages, which are taken in order while they fit in the budget. */
export function recallOf(evidence: string[], passages: Found[]): number {
  const lines = new Set<string>();
  let room = BUDGET;
  for (const { fileName, startLine, endLine, text } of passages) {
    room -= text.length;
    if (room < 0) break;
    for (let line = startLine; line <= endLine; line++) lines.add(`${fileName}:${line}`);
  }
  return evidence.filter((place) => lines.has(place)).length / evidence.length;
}
